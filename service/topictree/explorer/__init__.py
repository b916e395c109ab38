"""A web page for browsing collections (`site`), and a tree as one HTML file (`standalone`)."""
