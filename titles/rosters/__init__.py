"""Names, countries and changed ids, as an organiser gives them."""
