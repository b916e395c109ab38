"""Teaching: a classifier over the taught topics, whose pull is added to the scores."""
