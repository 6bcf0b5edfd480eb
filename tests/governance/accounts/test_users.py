from tests.support.users import add_user


def test_a_user_comes_in_by_session_token_and_browser(home, server, browser):
    ada = add_user(home, "ada", "officer")
    assert ada.client.get("/admin/").status_code == 200
    assert ada.api("POST", "/api/v1/reports", {"subject": "nothing"}).status_code == 404
    assert ada.sign_in(browser, server).url == f"{server.url}/admin/"
