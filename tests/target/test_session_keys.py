import pytest

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.load import load_target


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "t.yaml").write_text(f"url: https://example.com\nexamples: {{name: A, link: /a}}\n{text}")
        return load_target(tmp_path / "t.yaml")

    return load


@pytest.mark.parametrize(
    ("text", "cron", "every", "zone"),
    [
        ("schedule: every 1h 30m", None, 5400, "UTC"),
        ("schedule: every day", None, 86_400, "UTC"),
        ("schedule: '@daily'\ntimezone: europe/berlin", "0 0 * * *", None, "Europe/Berlin"),
        ("schedule: CRON_TZ=Asia/Tokyo 0 6 * * mon\ntimezone: UTC", "0 6 * * mon", None, "Asia/Tokyo"),
        ("schedule: {every: 5s}", None, 5, "UTC"),
    ],
)
def test_schedules(load, text, cron, every, zone):
    assert dict(load(text).schedule) == {"cron": cron, "every": every, "timezone": zone}


def test_what_is_typed_stays_as_written(load):
    target = load("login: {url: 'https://example.com/in', password: 1.50}\nsteps:\n- fill: {Size: 2.0}\n- wait: 2")
    assert (target.login.password, target.steps[0].fill, target.steps[1].wait) == ("1.50", {"Size": "2.0"}, 2)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("schedule: 61 * * * *", "t.yaml:3: schedule: .* not a cron line"),
        ("schedule: 0 6 31 2 *", "never comes"),
        ("schedule: every 0s", "a second or more"),
        ("timezone: Berlin", "Did you mean 'Europe/Berlin'"),
        ("pages: many", "or `all`"),
        ("detail: {link: lnk, fields: name}", "Did you mean 'link'"),
        ("steps:\n- clik: A", r"t.yaml:4: steps\[0\].clik: .*Did you mean 'click'"),
        ("steps:\n- click: #go", "quotes"),
        ("login: {username: a, password: hush-hush}", "needs `url`"),
        ("login: hush-hush", "must be a mapping"),
        ("proxy: ftp://me:hush-hush@proxy", "must be an address"),
        ('headers: {X-Key: "hush-hush\\r\\nHost: a"}', "one line"),
        ("notify: hush-hush", "Apprise URL"),
        ("output: mysql://me:hush-hush@db/a", "postgresql://"),
        ("output: {path: a.csv, tabel: b}", "Did you mean 'table'"),
        ("model: {name: m, max_cost: 1}", "needs `prices`"),
    ],
)
def test_mistakes_are_explained_without_quoting_secrets(load, text, said):
    with pytest.raises(InvalidTarget, match=said) as raised:
        load(text)
    assert "hush-hush" not in str(raised.value)


def test_credentials_are_secrets_and_settings_are_not(load):
    target = load(
        """\
login: {url: "https://example.com/in", username: ada, password: login-pw}
proxy: http://me:proxy-pw@proxy:3128
browser: wss://browsers.example.com/?token=browser-token
headers: {Authorization: Bearer bearer-token, Accept: application/json}
cookies: {sid: cookie-value, lang: en}
notify: slack://slack-token-1234/alerts
output: postgresql://me:database-pw@db/shop
key: link
"""
    )
    secrets = {
        "login-pw",
        "proxy-pw",
        "browser-token",
        "bearer-token",
        "cookie-value",
        "slack-token-1234",
        "database-pw",
    }
    assert secrets <= set(target.secrets)
    assert not {"en", "ada", "application/json", "alerts"} & set(target.secrets)
    assert not any(secret in repr(target) for secret in secrets)
