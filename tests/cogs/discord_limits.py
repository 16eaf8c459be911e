"""Discord's limits on what a bot sends, which SimCord does not all enforce."""


def find_limit_violations(body):
    """Return the limits violated by `body`, the JSON of a message or of autocomplete choices."""
    content, choices = body.get("content") or "", body.get("choices", ())
    action_rows = [row for row in body.get("components") or () if row["type"] == 1]
    buttons = [item for row in action_rows for item in row["components"]]
    ids = [button["custom_id"] for button in buttons]
    attachments = body.get("attachments") or ()
    mentions = body.get("allowed_mentions") or {}
    rules = {
        "content over 2,000": len(content) > 2000,
        "custom_id over 100": any(len(custom_id) > 100 for custom_id in ids),
        "custom_id repeated": len(set(ids)) < len(ids),
        "over 10 files": len(attachments) > 10,
        "alt text over 1,024": any(len(file.get("description") or "") > 1024 for file in attachments),
        "over 25 choices": len(choices) > 25,
        "choice not 1 to 100 long": any(not 0 < len(choice["name"]) <= 100 for choice in choices),
        "mentions allowed": bool(content or attachments or buttons) and mentions != {"parse": []},
    }
    return [rule for rule, is_violated in rules.items() if is_violated]
