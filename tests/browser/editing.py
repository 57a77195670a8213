"""An editor in a notebook cell, used as a person would: by the names of its controls."""

from playwright.sync_api import expect

from tests.browser.jupyter import Canvas


class EditorPage:
    def __init__(self, lab, code):
        self.lab, self.page = lab, lab.page
        self.canvas = lab.show(code)
        self.cell = self.canvas.cell
        self.root = self.cell.locator(".graphlab-editor")
        self.side = self.root.locator(".glp-side")
        self.dialog = self.side.get_by_role("dialog")
        self.status = self.root.get_by_role("status")
        self.alert = self.root.locator(".glp-status").get_by_role("alert")
        expect(self.status).to_be_visible()

    def tool(self, name):
        return self.root.get_by_role("toolbar").get_by_role("button", name=name, exact=True)

    def button(self, name):
        return self.side.get_by_role("button", name=name, exact=True)

    def field(self, name):
        return self.side.get_by_label(name, exact=True)

    def tab(self, name):
        self.side.get_by_role("tab", name=name).click()
        expect(self.side.locator(".graphlab-panel:visible")).to_have_count(1)

    def find(self, name):
        """Select a node through the search field, even inside a collapsed group."""
        self.canvas.root.focus()
        self.canvas.press("/")
        self.page.keyboard.insert_text(name)
        self.canvas.ready().press("Enter")
        expect(self.side.locator("header code")).to_have_text(name)
        self.canvas.press("Escape")
        return self.canvas.click(name)

    def choose(self, operator):
        """Type into the list of operators, which has the keys as soon as its form opens."""
        expect(self.field("Operator")).to_be_focused()
        self.page.keyboard.type(operator)
        self.settled()

    def copy(self, name):
        """Press a button that copies, and return what is then on the clipboard."""
        self.page.context.grant_permissions(["clipboard-read"])
        self.button(name).click()
        expect(self.button(name)).to_have_text("Copied")
        return self.page.evaluate("navigator.clipboard.readText()")

    def settled(self):
        expect(self.root.locator('[aria-busy="true"], .glp-soon:visible')).to_have_count(0)
        Canvas(self.cell).ready()
        return self

    def overflowing(self):
        """Whatever is cut off, or scrolls sideways. The canvas pans, and some text ends in an ellipsis."""
        return self.root.evaluate(
            """root => [root, root.closest(".jp-OutputArea-output"), ...root.querySelectorAll("*")]
                .filter(each => each instanceof HTMLElement && !each.closest(".graphlab-canvas"))
                .filter(each => each.clientWidth && each.scrollWidth > each.clientWidth + 1)
                .filter(each => getComputedStyle(each).textOverflow !== "ellipsis")
                .filter(each => !each.closest('.graphlab-panel[aria-busy="true"]'))
                .map(each => each.className || each.tagName)"""
        )
