"""Files as people save them go in; tables of typed cells come out."""
