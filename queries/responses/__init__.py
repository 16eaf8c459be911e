"""The responses to a query, `Answer` and `Refusal`, and the formatting that commands share."""
