"""One Bayes factor for each row of a CSV file."""
