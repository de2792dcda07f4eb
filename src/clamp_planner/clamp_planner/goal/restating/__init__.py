"""Has a model say a request again as plain commands, and checks that it says the same."""
