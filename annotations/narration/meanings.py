"""The second half of a label: what was said of a mark, without the pointing and without reading its text out."""

from annotations.narration.mentions import stems
from annotations.narration.text import bare, bare_end, ends_clause, is_identifier
from annotations.narration.tidying import clauses_of, is_negation, is_number, key, spoken, tidy_sentences, without_lead
from annotations.narration.values import Label, ScreenText, Word
from annotations.narration.word_lists import Language, language_for

LENGTH = 100
VERBS = {"is", "are", "was", "were", "means", "has", "does", "will", "which", "says", "shows", "tells"}


def meaning(label: Label, screen: ScreenText, language: str | None) -> str:
    rules = language_for(language)
    sentences = tidy_sentences(label.words, rules)
    shown = {stem for word in label.screen_text.split() for stem in stems(word, rules)}
    while len(sentences) > 1 and sum(len(spoken(sentence)) for sentence in sentences) > LENGTH:
        sentences.remove(min(reversed(sentences), key=lambda sentence: len(content(sentence, rules) & shown)))
    words = without_lead([word for sentence in sentences for word in sentence], rules.lead_ins)
    words = without_lead(after_own_text(words, shown, rules), rules.lead_ins)
    clauses = clauses_of(words)
    while len(spoken(words)) > LENGTH and len(clauses) > 1 and can_spare(clauses[-1], shown, rules):
        words = words[: -len(clauses.pop())]
    if only_reads_out(words, shown, rules):
        return ""
    text = bare_end(spoken(words))
    if keeps_capital(words[0], words[0] == sentences[0][0], screen, language):
        return text
    return {"İ": "i", "I": "ı" if language == "tr" else "i"}.get(text[0], text[0].lower()) + text[1:]


def content(words: list[Word], rules: Language) -> set[str]:
    return {stem for word in words for stem in stems(word.text, rules)}


def only_reads_out(words: list[Word], shown: set[str], rules: Language) -> bool:
    said = content(words, rules)
    adds = any(is_negation(word, rules) for word in words) or said - shown or (not said and len(words) > 3)
    return not bare_end(spoken(words)) or bool(shown and not adds)


def after_own_text(words: list[Word], shown: set[str], rules: Language) -> list[Word]:
    """From "select_related removes them" or "2,412 queries, one for each row", what follows the mark's own text."""
    count = 0
    while count < len(words) and (said := stems(words[count].text, rules)) <= shown:
        if not said and (count or key(words[count]) not in ("the", "this", "that")):
            break
        count += 1
    own, rest = words[:count], words[count:]
    if len(rest) < 3 or len(content(own, rules)) * 2 < max(len(shown), 1) or any(is_negation(w, rules) for w in own):
        return words
    predicate = key(rest[0]) in VERBS or (
        own[-1].term and key(rest[0]).endswith("s") and key(rest[1]) in rules.function_words
    )
    if key(rest[0]) in ("is", "are") and not is_negation(rest[1], rules):
        return rest[1:]
    return rest if predicate or ends_clause(own[-1].text) else words


def can_spare(clause: list[Word], shown: set[str], rules: Language) -> bool:
    """Whether a last clause only adds to the rest, and does not limit it."""
    limits = any(is_negation(w, rules) or is_number(w) or key(w) in {"but", "if", "unless", "except"} for w in clause)
    return key(clause[0]) in rules.joiners - rules.conditions and not limits and not content(clause, rules) & shown


def keeps_capital(word: Word, opens_sentence: bool, screen: ScreenText, language: str | None) -> bool:
    """A name keeps its capital in a label. A word that has one for beginning a sentence does not."""
    text, rules = bare(word.text), language_for(language)
    if text.split("'")[0] == "I" or word.term or is_identifier(text) or text[1:] != text[1:].lower():
        return True
    if key(word) in rules.function_words | rules.joiners | rules.conditions | rules.pointing:
        return False
    named_on_screen = any(text == bare(shown.text) for line in screen.lines for shown in line)
    return named_on_screen or language == "de" or not opens_sentence
