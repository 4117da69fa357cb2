import pytest

from tests.session.club import serving


@pytest.fixture
def site():
    """A server whose `publish` sets the reply at a path, and gives its address."""
    replies = {}

    def publish(body, content_type="application/xml", path="/feed", status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        replies[path] = status, [body], {"Content-Type": content_type, **headers}
        return server.origin + path

    with serving(lambda request: replies.get(request.path, (404, "", {}))) as server:
        server.publish = publish
        yield server
