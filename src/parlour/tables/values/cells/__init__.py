"""Values in tables: a column's cells go in, and come out as a world spells them."""
