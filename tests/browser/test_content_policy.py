from playwright.sync_api import expect


def test_the_api_reference_works_under_the_policy(page):
    page.goto("/api/v1/docs/")
    page.set_default_timeout(120_000)  # drawing every endpoint is slow on a busy machine
    page.locator(".opblock-summary").first.click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()


def test_inline_script_is_blocked_and_noticed(page, browser_errors):
    page.goto("/")
    with page.expect_console_message():
        page.evaluate("""() => {
            document.body.setAttribute("onclick", "window.ran = true");
            document.body.click();
        }""")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in browser_errors.pop()
