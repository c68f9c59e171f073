"""HTTP requests go in; replies come out, once they are stored. The web page is here too."""
