"""The same notices in each kind of feed."""

from datetime import datetime
from email.utils import format_datetime
from html import escape

NOTICES = [
    {
        "title": title,
        "link": f"https://hafen.example/meldung?nr={number}&ref=feed",
        "author": author,
        "published": f"2025-03-{20 - number:02}T0{number}:30:00+01:00",
        "summary": f"{summary} Mehr dazu im Aushang.",
        "topics": topics,
        "audio": f"https://hafen.example/ton/{number}.mp3",
    }
    for number, (title, author, summary, topics) in enumerate(
        [
            ("Fähre fällt aus", "Jörg Maß", "Der Sturm hält an.", ["Fähren", "Wetter"]),
            ("Ebbe & Flut im März", "Ute Öhler", "Die Tabelle ist da.", ["Gezeiten"]),
            ("Tiefgang < 3 m am Südkai", "Jörg Maß", "Es wird gebaggert.", ["Bau", "Kai", "Tiefgang"]),
            ("Neue Tonne vor der Mole", "Ina Süß", "Sie blinkt grün.", ["Seezeichen", "Bau"]),
            ("Schleuse öffnet später", "Ute Öhler", "Ein Tor klemmt.", ["Schleuse"]),
        ],
        1,
    )
]


def _html(notice):
    return "<p>{}</p><p>Mehr dazu im <b>Aushang</b>.</p>".format(notice["summary"].partition(" Mehr")[0])


def rss(notices=NOTICES, head=""):
    items = "".join(
        f"""<item><title><![CDATA[{one["title"]}]]></title><link>{escape(one["link"])}</link>
        <dc:creator>{one["author"]}</dc:creator><description><![CDATA[{_html(one)}]]></description>
        <pubDate>{format_datetime(datetime.fromisoformat(one["published"]))}</pubDate>
        {"".join(f"<category>{topic}</category>" for topic in one["topics"])}
        <enclosure url="{one["audio"]}" type="audio/mpeg"/></item>"""
        for one in notices
    )
    return f"""<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:a="http://www.w3.org/2005/Atom">
    <channel><title>Hafenamt</title><link>https://hafen.example/</link>{head}{items}</channel></rss>"""


def rdf(notices=NOTICES):
    listed = "".join(f'<rdf:li rdf:resource="{escape(one["link"])}"/>' for one in notices)
    items = "".join(
        f"""<item rdf:about="{escape(one["link"])}"><title>{escape(one["title"])}</title>
        <link>{escape(one["link"])}</link><description>{escape(_html(one))}</description>
        <dc:creator>{one["author"]}</dc:creator><dc:date>{one["published"]}</dc:date>
        {"".join(f"<dc:subject>{topic}</dc:subject>" for topic in one["topics"])}
        <enc:enclosure rdf:resource="{one["audio"]}"/></item>"""
        for one in notices
    )
    return f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:enc="http://purl.oclc.org/net/rss_2.0/enc#">
    <channel><title>Hafenamt</title><items><rdf:Seq>{listed}</rdf:Seq></items></channel>{items}</rdf:RDF>"""


def atom(notices=NOTICES, head=""):
    entries = "".join(
        f"""<entry><title>{escape(one["title"])}</title><link rel="enclosure" href="{one["audio"]}"/>
        <link rel="alternate" href="{escape(one["link"].removeprefix("https://hafen.example/"))}"/>
        <author><name>{one["author"]}</name></author><published>{one["published"]}</published>
        {"".join(f'<category term="{topic}"/>' for topic in one["topics"])}
        <summary type="html">{escape(_html(one))}</summary></entry>"""
        for one in notices
    )
    return f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Hafenamt</title>{head}
    {entries.replace("<entry>", '<entry xml:base="https://hafen.example/">')}</feed>"""


def export(notices=NOTICES):
    """No feed: a program's own XML, with most values in attributes."""
    rows = "".join(
        f"""<Meldung Von="{one["author"]}" Zeit="{one["published"]}" Ziel="{escape(one["link"])}">
        <Kopf>{escape(one["title"])}</Kopf><Text>{one["summary"]}</Text><Ton>{one["audio"]}</Ton>
        <Themen>{"".join(f"<Thema>{topic}</Thema>" for topic in one["topics"])}</Themen></Meldung>"""
        for one in notices
    )
    return f"<Export>{rows}</Export>"
