"""Selenium does not wait for a page that changes, so each of these steps does."""

from selenium.common import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    NoSuchElementException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from tests.support.waiting import eventually

NOT_YET = (
    AssertionError,
    ElementClickInterceptedException,
    ElementNotInteractableException,
    NoSuchElementException,
    StaleElementReferenceException,
)


def soon(step):
    return eventually(step, seconds=30, ignoring=NOT_YET)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector, text=""):
        """The first visible element that has the text."""

        def look():
            found = self.driver.find_elements(By.CSS_SELECTOR, selector)
            having = (it for it in found if text in it.text and it.is_displayed())
            element = next(having, None)
            assert element, f"no {selector} has {text!r}: {[it.text for it in found]}"
            return element

        return soon(look)

    def click(self, selector, text=""):
        soon(lambda: self.find(selector, text).click() or True)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def edit(self, button, *keys):
        """Opens a dialog, types in it, and waits for it to close."""
        self.click("#page button", button)
        self.find("dialog")
        self.type(*keys)
        soon(lambda: not self.driver.find_elements(By.CSS_SELECTOR, "dialog"))
