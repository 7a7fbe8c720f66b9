"""Hits and suppliers as text for a terminal."""

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from chuisou.cli.language import t
from chuisou.cli.output import show, show_table
from chuisou.cli.wording import listed, places_in_file
from chuisou.sanitize import plain
from chuisou.urls import readable

if TYPE_CHECKING:
    from chuisou.search import Hit, Results, Supplier, Suppliers


def show_hits(results: "Results", offset: int = 0, *, one_per_site: bool = False) -> None:
    full, partial = results.full_matches, results.total - results.full_matches
    if not results.total:
        show(t.no_matches)
    else:
        show(t("sites_matched" if one_per_site else "pages_matched", full=full, partial=partial))
    for rank, hit in enumerate(results.hits, offset + 1):
        notes = places_in_file(hit.file, hit.sheet, hit.page)
        notes += [t(f"kind_{hit.kind}").lower()] if hit.kind else []
        notes += [str(hit.date)] if hit.date else []
        notes += [f"(+{t('copy_count', n=hit.copies)})"] if hit.copies else []
        lacks = t("partial_lacks", words=listed(hit.missing)) if hit.missing else t.partial_match
        click.echo(f"\n{rank}. {_title(hit)}{plain(lacks) * (hit.match == 'partial')}")
        click.echo("   " + "  ".join([_url(hit), *map(plain, notes)]))
        click.echo("   " + _marked(hit.snippet, hit.snippet_highlights))


def show_suppliers(found: "Suppliers") -> None:
    """A row for each firm; then, since addresses are long, its goods, sources and hits."""
    if found.suppliers[0].match == "near":
        show(t.near_suppliers + "\n")

    def row(supplier: "Supplier") -> list[object]:
        contacts = supplier.contacts
        shown = contacts.company, contacts.province, contacts.city, contacts.phone, contacts.email
        company, province, city, phone, email = (it.value if it else "" for it in shown)
        place = province + city * (city != province)
        return [supplier.site, supplier.pages, company, place, phone, email]

    show_table(
        (
            "#",
            t.column_site,
            t.pages,
            t.detail_company,
            t.column_place,
            t.detail_phone,
            t.detail_email,
        ),
        ((rank, *row(each)) for rank, each in enumerate(found.suppliers, 1)),
    )
    for rank, each in enumerate(found.suppliers, 1):
        company = each.contacts.company
        show(f"\n{rank}. {f'{company.value}  ' if company else ''}{', '.join(each.sites)}")
        if each.makes:
            show("   " + t("firm_makes", goods=listed(each.makes)))
        stated = {t(f"detail_{name}").lower(): it.source for name, it in each.details.items() if it}
        stated |= {certificate.value: certificate.source for certificate in each.certificates}
        for source in dict.fromkeys(stated.values()):
            names = listed(name for name in stated if stated[name] == source)
            show("   " + t("details_from", names=names, url=readable(source)))
        for hit in each.hits:
            click.echo(f"   {_title(hit)}  {_url(hit)}")


def show_sites(sites: Mapping[str, int]) -> None:
    if sites:
        show()
        show_table(
            (t.column_site, t.column_matches),
            ((site or t.local_files, n) for site, n in sites.items()),
        )


def _url(hit: "Hit") -> str:
    return click.style(plain(readable(hit.url)), fg="cyan")


def _title(hit: "Hit") -> str:
    return _marked(hit.title, hit.title_highlights) or t.no_title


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
