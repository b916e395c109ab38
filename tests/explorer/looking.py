"""Ways to find the parts of the page."""

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def part(page, title):
    """The section of the panel under a heading."""
    return page.locator("#panel section").filter(has=page.get_by_role("heading", name=title))


def tile(page, topic_id):
    return page.locator(f'.tile[href="#topic={topic_id}"]')


def heading(page):
    return page.locator("#page h2")


def search(page, query):
    page.get_by_label("Search", exact=True).fill(query)
    page.keyboard.press("Enter")
