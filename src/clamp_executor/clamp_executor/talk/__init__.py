"""What a person says that is no task: a question about the table or the last run, and "stop"."""
