"""What people do to the tree: the topics that they make, teach, edit and lock."""
