"""Hits and suppliers as text for a terminal."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from chuisou.cli.output import show, show_table
from chuisou.sanitize import plain
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.search import Hit, Results, Supplier, Suppliers


def show_hits(results: "Results", offset: int = 0, *, one_per_site: bool = False) -> None:
    full, partial = results.full_matches, results.total - results.full_matches
    if not results.total:
        show("No matches.")
    elif one_per_site:
        show(f"{full:,} sites with full matches and {partial:,} with only partial ones")
    else:
        show(f"{full:,} full and {partial:,} partial matches")
    for rank, hit in enumerate(results.hits, offset + 1):
        places = hit.file, hit.sheet and f"sheet {hit.sheet}", hit.page and f"page {hit.page}"
        notes = [plain(str(note)) for note in (*places, hit.kind, hit.date) if note]
        notes += [f"(+{hit.copies:,} {'copy' if hit.copies == 1 else 'copies'})"] * (hit.copies > 0)
        lacks = f": no {plain(', '.join(hit.missing))}" if hit.missing else ""
        click.echo(f"\n{rank}. {_title(hit)}{f' (partial{lacks})' * (hit.match == 'partial')}")
        click.echo("   " + "  ".join([_url(hit), *notes]))
        click.echo("   " + _marked(hit.snippet, hit.snippet_highlights))


def show_suppliers(found: "Suppliers") -> None:
    """A row for each firm; then, since addresses are long, its goods, sources and hits."""
    if found.suppliers[0].match == "near":
        show("No supplier has a full match. These are near matches.\n")

    def row(supplier: "Supplier") -> list[object]:
        contacts = supplier.contacts
        shown = contacts.company, contacts.province, contacts.city, contacts.phone, contacts.email
        company, province, city, phone, email = (it.value if it else "" for it in shown)
        place = province + city * (city != province)
        return [supplier.site, supplier.pages, company, place, phone, email]

    show_table(
        ("#", "Site", "Pages", "Company", "Place", "Phone", "E-mail"),
        ((rank, *row(each)) for rank, each in enumerate(found.suppliers, 1)),
    )
    for rank, each in enumerate(found.suppliers, 1):
        company = each.contacts.company
        show(f"\n{rank}. {f'{company.value}  ' if company else ''}{', '.join(each.sites)}")
        if each.makes:
            show(f"   makes {', '.join(each.makes)}")
        stated = {name: detail.source for name, detail in each.details.items() if detail}
        stated |= {certificate.value: certificate.source for certificate in each.certificates}
        for source in dict.fromkeys(stated.values()):
            names = ", ".join(name for name in stated if stated[name] == source)
            show(f"   {names} from {readable(source)}")
        for hit in each.hits:
            click.echo(f"   {_title(hit)}  {_url(hit)}")


def show_sites(sites: Mapping[str, int]) -> None:
    if sites:
        show()
        show_table(("Site", "Matches"), ((site or "(files)", n) for site, n in sites.items()))


def _url(hit: "Hit") -> str:
    return click.style(plain(readable(hit.url)), fg="cyan")


def _title(hit: "Hit") -> str:
    return _marked(hit.title, hit.title_highlights) or "(no title)"


def _marked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Matches in colour on a terminal, and in brackets elsewhere."""
    in_colour = sys.stdout.isatty()
    parts: list[str] = []
    done = 0
    for start, end in spans:
        match = plain(text[start:end])
        parts += (
            plain(text[done:start]),
            click.style(match, "red", bold=True) if in_colour else f"[{match}]",
        )
        done = end
    return "".join([*parts, plain(text[done:])])
