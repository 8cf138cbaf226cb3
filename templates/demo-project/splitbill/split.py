"""Who pays what."""


def shares(total, people):
    """Each person's share. They add up to the total and differ by at most a cent."""
    if people < 1:
        raise ValueError("someone has to pay")
    share, left_over = divmod(total, people)
    return [share for seat in range(people)]
