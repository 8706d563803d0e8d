from tests.support.web import serving


def test_a_redirect_takes_headers_to_the_same_server_only(project):
    with serving(project.folder) as url, serving(project.folder) as other:
        login = {"user": "admin", "password": "sesame", "headers": {"X-Lab": "token"}}
        project.play(
            {"uri": {"url": f"{url}/moved", **login}},
            {"uri": {"url": f"{url}/moved?{other}/echo", **login}},
        )
        near, far = (result["json"] for result in project.apply("--json").results)
    assert near["Authorization"] and near["X-Lab"] == "token"
    assert far["Authorization"] is far["X-Lab"] is None


def test_each_cookie_is_in_the_result(project):
    with serving(project.folder) as url:
        result = project.task({"uri": {"url": f"{url}/cookies"}})
    assert result["cookies"] == {"session": "a=1", "theme": "dark"}
    assert result["cookies_string"] == "session=a=1; theme=dark"
