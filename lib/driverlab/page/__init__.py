"""What notebooks call to show and save their results."""

from driverlab.page.page import Page

__all__ = ["Page"]
