"""The grammar words of each language, and its common ways of saying one thing."""

from typing import NamedTuple

NOT, ONLY, BEFORE, AFTER, USE = "¬", "onli", "before", "after", "use"  # as terms, which are stems
ARTICLES = {"the", "a", "an", "le", "la", "les"}
UNCHANGED_PARTICIPLES = {"set", "reset", "run", "rerun", "put", "read", "cut", "split", "shut"}


class Wording(NamedTuple):
    phrases: list[tuple[str, str]]  # a pattern, and what to read in its place
    fillers: set[str]  # add nothing to a claim
    auxiliaries: set[str]  # add nothing either, but show where the subject ends
    forms_of_be: set[str]
    participle: str  # a pattern
    prepositions: dict[str, str]  # to their class
    synonyms: dict[str, str]
    endings: tuple[str, ...]  # inflections only: a full stemmer makes "production" a "product"


def _set(text: str) -> set[str]:
    return set(text.split())


def _classes(text: str) -> dict[str, str]:
    """Each word to the first of its group."""
    return {word: group.split()[0] for group in text.split(",") for word in group.split()}


ENGLISH = Wording(
    phrases=[
        (r"can't|cannot", "can not"),
        (r"won't", "will not"),
        (r"(do|does)(n't| not) (need|have) to", "not needed"),
        (r"(\w+)n't", r"\1 not"),
        (r"(\w+)'(?:s|re)", r"\1"),
        (r"no longer|instead of|rather than", "not"),
        (r"(make|be) sure( to| that| you)?|(remember|note) (to|that)|(needs?|has|have) to", "must"),
        (
            r"^(tip|hint|important|reminder|remember|warning|caution|gotcha|fyi|nb|heads[- ]up)[:,]",
            "",
        ),
        (r"gets?(?= \w*(ed|built|sent|written|set|run)\b)", "is"),
        (r"(?<!not )all( of)?(?! \d)", ""),
        (r"(that|which) (has|have) no", "without"),
        (r"(every|each|any) time", "if"),
        (r"has an? (\w+(?: \w+)?) of(?= \d)", r"\1 is"),
        (r"with ([^,]+) (?:used )?for (\w+)ing(?=\.?$)", r"and is \2ed with \1"),
        (r"prior to|ahead of", "before"),
        (
            r"^((?:the )?\S+(?: \S+)??) (\w+s|is|are|can|will|may)( .+), so (.+) (?:it|them)\b([^.]*)",
            r"\4 \1\5 because \2\3",
        ),
        (r"^(.+), so (?!that)(.+)", r"\2 because \1"),
        (r"by hand", "manually"),
        (r"in order to", "to"),
        (r"(?<!is )(?<!are )used to", "formerly"),
        (r"rel(y|ies) on|makes? use of|(is|are) (built|based) (on|with)|(is|are) (backed|powered) by", "use"),
        (r"(stores?|keeps?) (its|their) data in", "use"),
        (r"(?:is|are|(and)) (?:stored|kept|located|found)(?= (in|at|under|on)\b)", r"\1 is"),
        (r"(lives?|resides?)(?= (in|at|under)\b)", "is"),
        (r"depends? on", "needs"),
        (r"(?:on )?(every|each) (\w+day|\d+)", r"on every \2"),
        (r"(keyed|sorted|indexed|grouped|partitioned|ordered|sharded|filtered|matched|joined) on", r"\1 by"),
        (r"we (?:store|keep) ([^,]+?) (in|at|under|on)", r"\1 is \2"),
        (r"(capped|limited) at", "limited to"),
        (r"(prefer\w* [^,]+?) over", r"\1 to"),
        (r"(every|each) day", "daily"),
        (r"(every|each) night", "nightly"),
        (r"(every|each) week", "weekly"),
        (r"(every|each) hour", "hourly"),
        (r"(turn|switch)(ed|s)? on", "enabled"),
        (r"(turn|switch)(ed|s)? off", "disabled"),
        (r"version(?= \d)", ""),
    ],
    fillers=_set(
        "the a an its their our your we you it they that which please always currently now also just note"
    ),
    auxiliaries=_set("is are be been being am do does must should shall"),
    forms_of_be=_set("is are be been being"),
    participle=r"\w+[^e]ed|(re)?(written|built)|sent|kept|made|held|shown|taken|given|hidden|frozen|thrown|found",
    prepositions=_classes(
        "in on at inside within, to into onto, for, with via through using, from, by, of, as"
    ),
    synonyms=_classes(
        f"{NOT} not never no avoid, need require, delete remove, run execute, start launch, restart reboot,"
        "every each, if when whenever, because since, has have, may can, repo repository, folder directory dir,"
        "config configuration, database db, production prod, maximum max, doc documentation,"
        "second sec, minute min mins, hour hr, millisecond ms, percent %, 0 zero, 1 one, 2 two, 3 three, 4 four,"
        "5 five, 6 six, 7 seven, 8 eight, 9 nine, 10 ten, 11 eleven, 12 twelve, 15 fifteen, 20 twenty, 30 thirty,"
        "write written, rewrite rewritten, build built, rebuild rebuilt, send sent, keep kept retain, make made,"
        "hold held, show shown, take taken, give given, hide hidden, freeze frozen, throw thrown, find found,"
        "about around roughly approximately, change modify edit, check verify, allow permit, forbid prohibit,"
        "bump increment, app application, environment env, dependency dep, regenerate regen"
    ),
    endings=("ing", "ed"),
)

FRENCH = Wording(
    phrases=[
        (r"(?:l|n|s|qu|c)'(\w)", r"\1"),
        (r"d'(\w)", r"de \1"),
        (r"ne (\w+) plus", r"\1 pas"),
        (r"au lieu d[eu]|plutôt que", "pas"),
        (r"se ser(t|vent) d[eu]|repose(nt)? sur|stocke(nt)? (ses|leurs) données dans", "utilise"),
        (r"(a|ont) besoin d[eu]", "nécessite"),
        (r"se trouve(nt)?|(est|sont) (stocké|rangé|situé)e?s?", "est"),
        (r"(avant|après) (de|avoir)", r"\1"),
        (r"pense[rz] à", "faut"),
        (r"à la main", "manuellement"),
    ],
    fillers=_set("le la les un une des il on nous vous ne se son sa ses leur leurs notre nos que toujours"),
    auxiliaries=_set("est sont être faut doit doivent"),
    forms_of_be=_set("est sont être"),
    participle=r"\w+ée?s?",
    prepositions=_classes(
        "in dans sur en, to à au aux vers, for pour, with avec via, by par, from depuis, of de du"
    ),
    synonyms=_classes(
        f"{NOT} pas jamais aucun aucune non éviter, {BEFORE} avant, {AFTER} après, {USE} utiliser employer,"
        "need nécessiter exiger requiert, run lancer exécuter, delete supprimer effacer, if si quand lorsque,"
        "and et, or ou, without sans, only seulement uniquement, second seconde, hour heure,"
        "2 deux, 3 trois, 4 quatre, 5 cinq, 6 six, 7 sept, 8 huit, 10 dix, enable activer, disable désactiver,"
        "allow autoriser, forbid interdit, required obligatoire, optional facultatif, monday lundi, tuesday mardi,"
        "wednesday mercredi, thursday jeudi, friday vendredi, saturday samedi, sunday dimanche"
    ),
    endings=("ée", "er", "ez", "é"),
)

UNITS = {"s": "second", "h": "hour", "d": "day", "min": "minute"}  # straight after a number
# Two words of one group cannot both be right in the same place.
EXCLUSIVE = (
    "enable disable off, allow forbid forbidden block deny, need required mandatory optional, true false,"
    "pass fail, public private, sync async, synchronous asynchronous, safe unsafe, include exclude,"
    "before after, first last, with has without, manually automatically, hourly daily nightly weekly monthly,"
    "monday tuesday wednesday thursday friday saturday sunday, millisecond second minute hour day week month year,"
    "kb mb gb tb, < <= > >= == !=, ascending descending, open closed, minimum maximum, supported deprecated"
)
