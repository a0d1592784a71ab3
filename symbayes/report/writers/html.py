"""A document as one HTML file with MathML."""

import base64
import html
import io
from collections.abc import Iterable

from symbayes.report.document import Block, Display, Document, Heading, Inline, Items, Math, Paragraph, Table

_STYLE = """
body { font: 17px/1.5 Georgia, serif; max-width: 48em; margin: 2em auto; padding: 0 1em; color: #1a1a1a; background: #fff }
h1 { font-weight: normal; text-align: center; font-size: 1.6em } h3 { margin-bottom: 0.3em; font-size: 1.05em }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; font-size: 1.08em }
.display { display: flex; flex-wrap: wrap; justify-content: safe center; align-items: baseline; gap: 0.4em 0; margin: 0.7em 0; overflow: auto hidden; padding: 0.4em 0 }
li p { margin: 0.15em 0 } table { border-collapse: collapse; margin: 1em auto; border-block: 1.5px solid }
th { border-bottom: 1px solid } th, td { text-align: left; padding: 0.15em 0.7em }
.proved { color: #14692e } .refuted { color: #a31515 } .undecided { color: #8a6100 }
figure { text-align: center } img { max-width: 100% }
"""


def web_page(document: Document) -> str:
    title = html.escape(document.title)
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}"><meta name="viewport" content="width=device-width">'
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}<title>{title}</title><style>{_STYLE}</style></head>\n<body>\n<h1>{title}</h1>\n{_html(document.blocks)}\n</body></html>\n'


def _mathml(chunk: str, display: bool) -> str:
    from latex2mathml.converter import convert

    markup = str(convert(chunk.replace(r"\!", "").replace(r"\colon", ":")))
    return markup.replace('display="inline"', 'displaystyle="true"') if display else markup


def _html_inline(part: Inline) -> str:
    if isinstance(part, Math):
        return "<wbr>".join(_mathml(chunk, False) for chunk in part.chunks)
    return (
        html.escape(part) if isinstance(part, str) else f'<strong class="{part.tone}">{html.escape(part.text)}</strong>'
    )


def _html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_html_block, blocks))


def _html_block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h{block.level + 1}>{html.escape(block.text)}</h{block.level + 1}>"
    if isinstance(block, Paragraph):
        return f"<p>{''.join(map(_html_inline, block.parts))}</p>"
    if isinstance(block, Display):
        return f'<div class="display">{"".join(_mathml(chunk, True) for chunk in block.math.chunks)}</div>'
    if isinstance(block, Items):
        return f"<ul>{''.join(f'<li>{_html(item)}</li>' for item in block.items)}</ul>"
    if isinstance(block, Table):
        rows = [("th", block.header), *(("td", row) for row in block.rows)]
        return (
            "<table>"
            + "".join(
                f"<tr>{''.join(f'<{tag}>{_html_inline(cell)}</{tag}>' for cell in row)}</tr>" for tag, row in rows
            )
            + "</table>"
        )
    picture, caption = io.BytesIO(), html.escape(block.caption)
    block.figure.savefig(picture, format="svg")
    return f'<figure><img alt="{caption}" src="data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"><figcaption>{caption}</figcaption></figure>'
