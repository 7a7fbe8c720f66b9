"""Click's own words, from our catalogue.

Click marks them for gettext, which reads only compiled files and only the environment's language.
So its modules get our functions in place of `gettext` and `ngettext`.
"""

from click import core, exceptions, formatting, parser, types

from chuisou.cli.language import t

KEYS = {
    "Usage:": "click_usage",
    "Aborted!": "click_aborted",
    "Error: {message}": "error_line",
    "Try '{command} {option}' for help.": "click_try_help",
    "Missing command.": "click_missing_command",
    "Missing argument": "click_missing_argument",
    "Missing option": "click_missing_option",
    "No such command {name!r}.": "click_no_such_command",
    "No such option {name!r}.": "click_no_such_option",
    "Did you mean {possibility}?": "click_did_you_mean",
    "(Did you mean one of: {possibilities}?)": "click_did_you_mean_one",
    "Got unexpected extra argument ({args})": "click_extra_arguments",
    "Got unexpected extra arguments ({args})": "click_extra_arguments",
    "Option {name!r} does not take a value.": "click_takes_no_value",
    "Option {name!r} requires an argument.": "click_needs_value",
    "Invalid value for {param_hint}: {message}": "click_invalid_value",
    "{value!r} is not one of {choices}.": "click_not_a_choice",
    "{value!r} is not a valid {number_type}.": "click_not_a_number",
    "{value} is not in the range {range}.": "click_out_of_range",
    # As Click has them before 8.4.
    "No such option: {name}": "click_no_such_option",
    "(Possible options: {possibilities})": "click_did_you_mean_one",
}


def _gettext(message: str) -> str:
    return getattr(t, KEYS[message]) if message in KEYS else message


def _ngettext(singular: str, plural: str, count: int) -> str:
    return _gettext(singular if count == 1 else plural)


def translate_click() -> None:
    for module in (core, exceptions, formatting, parser, types):
        vars(module).update(_=_gettext, ngettext=_ngettext)
