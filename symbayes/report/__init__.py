"""What is said of each result, as a document tree. `writers` turn that into text, and `plots` draw figures."""
