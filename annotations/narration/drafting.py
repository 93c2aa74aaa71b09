"""Writes a first draft from what was said and shown. Every word of it comes from the speech or the screen."""

import re
from statistics import median

from annotations.narration.mentions import stems
from annotations.narration.text import bare, ends_clause, fold, is_identifier, join_words
from annotations.narration.tidying import as_sentence, capitalised, is_negation, key, spoken, tidy_sentences
from annotations.narration.values import FigureDraft, Label, ScreenText, Word
from annotations.narration.word_lists import Language, language_for

TITLE_LENGTH = 64
MEANING_LENGTH = 100
PARAGRAPH_LENGTH = 450
PARAGRAPH_PAUSE = 2.0
CONDITIONS = {"if", "unless", "when", "whenever", "until", "except", "only"}


def draft_figure(
    words: list[Word], labels: list[Label], text: ScreenText, language: str | None, guide_title: str = ""
) -> FigureDraft:
    """The texts around one screen. The card's title never repeats `guide_title`."""
    rules = language_for(language)
    sentences = tidy_sentences(words, rules)
    heading = screen_heading(text)
    names = command_names(words, rules)
    topic, whole = introduced_topic(sentences[0], rules) if sentences else ("", False)
    if whole and len(sentences) > 1:
        sentences = sentences[1:]  # the title says it
    elif whole or fold(topic) == fold(guide_title):
        topic = ""
    takeaway = ""
    if len(sentences) > 1 and is_conclusion(sentences[-1], rules):
        takeaway = as_sentence(without_lead(sentences.pop(), r"and|so|but", rules), language, names)
    marked = [label.screen_text for label in sorted(labels, key=lambda label: label.number) if label.screen_text]
    titles = [capitalised(topic, language, names), heading, *(name for name in marked if len(name) <= 40)]
    title = next((title for title in titles if fold(title) not in ("", fold(guide_title))), "")
    return FigureDraft(
        meanings=[meaning(label, rules, language, text) for label in labels],
        card_title=title if sentences else "",
        card_text=paragraphs(sentences, language, names),
        takeaway=takeaway,
        look_order=" → ".join(map(shortened, marked)) if len(marked) > 1 else "",
        caption=heading if heading != title or not sentences else "",
        alt=alt_text(heading, labels, text, rules),
    )


def draft_title(words: list[Word], screens: list[ScreenText], language: str | None) -> str:
    """What the speaker says the guide is about, or else the first screen's heading, or else the opening words."""
    rules = language_for(language)
    opening = tidy_sentences(words[:120], rules)[:2]
    names = command_names(words, rules)
    topics = [capitalised(introduced_topic(sentence, rules)[0], language, names) for sentence in opening]
    said = [capitalised(short_statement(sentence, rules), language, names) for sentence in opening]
    headings = [screen_heading(screen) for screen in screens[:1]]
    cut_short = [capitalised(shortened(spoken(sentence), TITLE_LENGTH), language, names) for sentence in opening]
    return next(filter(None, [*topics, *said[:1], *headings, *said, *cut_short]), "")


def draft_prose(words: list[Word], language: str | None) -> str:
    rules = language_for(language)
    return paragraphs(tidy_sentences(words, rules), language, command_names(words, rules))


def paragraphs(sentences: list[list[Word]], language: str | None, names: set[str]) -> str:
    groups: list[list[str]] = []
    end = 0.0
    for sentence in sentences:
        length = sum(map(len, groups[-1])) if groups else 0
        if not groups or length > PARAGRAPH_LENGTH or (length > 200 and sentence[0].start - end > PARAGRAPH_PAUSE):
            groups.append([])
            sentence = without_lead(sentence, r"and|so(?! far| that| much| many)", language_for(language))
        groups[-1].append(as_sentence(sentence, language, names))
        end = sentence[-1].end
    return "\n\n".join(join_words(group) for group in groups)


def command_names(words: list[Word], rules: Language) -> set[str]:
    """Words that keep their small letter at the start of a sentence, as they were respelled from the screen."""
    return {bare(word.text) for word in words if word.term}


def without_lead(words: list[Word], pattern: str, rules: Language) -> list[Word]:
    while match := re.match(f"(?:{pattern}),? ", spoken(words), re.IGNORECASE):
        count = len(match[0].split())
        if len(words) - count < 2:
            break
        words = words[count:]
    return words


def clauses_of(words: list[Word], rules: Language) -> list[list[Word]]:
    clauses: list[list[Word]] = [[]]
    for word in words:
        if clauses[-1] and ends_clause(clauses[-1][-1].text):
            clauses.append([])
        clauses[-1].append(word)
    return clauses


def introduced_topic(sentence: list[Word], rules: Language) -> tuple[str, bool]:
    """From "Let me show you the settings", "the settings"; and whether that is all the sentence says."""
    sentence = without_lead(sentence, r"and|so|now|first|next|then|finally", rules)
    match = re.match(f"(?:{rules.introductions}) ", spoken(sentence), re.IGNORECASE)
    if not match or sentence[-1].text.endswith("?"):
        return "", False
    clauses = clauses_of(sentence[len(match[0].split()) :], rules)
    whole = len(clauses) == 1
    if not whole and key(clauses[1][0]) not in rules.joiners:
        clauses[0] = [word for clause in clauses for word in clause]
        whole = True
    topic = re.sub(r" (?:(?:really |very |real )?quick(?:ly)?|here|now|today)$", "", bare_end(spoken(clauses[0])))
    return (topic, whole) if 8 <= len(topic) <= TITLE_LENGTH else ("", False)


def short_statement(sentence: list[Word], rules: Language) -> str:
    sentence = without_lead(sentence, rules.lead_ins, rules)
    text = bare_end(spoken(sentence))
    return text if 12 <= len(text) <= TITLE_LENGTH else ""


def is_conclusion(sentence: list[Word], rules: Language) -> bool:
    text = spoken(sentence)
    return 15 <= len(text) <= 140 and not text.endswith("?") and bool(re.search(rules.conclusions, text, re.IGNORECASE))


def bare_end(text: str) -> str:
    return text.rstrip(".,;:!。、， ")


def meaning(label: Label, rules: Language, language: str | None, screen: ScreenText) -> str:
    """What was said of a mark, without the pointing and without reading its text out again."""
    sentences = tidy_sentences(label.words, rules)
    if not sentences:
        return ""
    shown = {stem for word in label.screen_text.split() for stem in stems(word, rules)}
    while len(sentences) > 1 and sum(len(spoken(sentence)) for sentence in sentences) > MEANING_LENGTH:
        sentences.remove(min(reversed(sentences), key=lambda sentence: len(content(sentence, rules) & shown)))
    words = without_lead([word for sentence in sentences for word in sentence], rules.lead_ins, rules)
    words = without_lead(after_own_text(words, shown, rules), rules.lead_ins, rules)
    clauses = clauses_of(words, rules)
    while len(spoken(words)) > MEANING_LENGTH and len(clauses) > 1 and can_spare(clauses[-1], shown, rules):
        words = words[: -len(clauses.pop())]
    text = bare_end(spoken(words))
    first = bare(words[0].text)
    common = key(words[0]) in rules.function_words | rules.joiners | CONDITIONS
    named = first == "I" or first.startswith("I'") or not first.istitle() or words[0].term or is_identifier(first)
    on_screen = any(first == bare(word.text) for line in screen.lines for word in line)
    if named or (not common and (on_screen or language == "de" or words[0].start > sentences[0][0].start)):
        return text
    return {"İ": "i", "I": "ı" if language == "tr" else "i"}.get(text[0], text[0].lower()) + text[1:]


def content(words: list[Word], rules: Language) -> set[str]:
    return {stem for word in words for stem in stems(word.text, rules)}


def after_own_text(words: list[Word], shown: set[str], rules: Language) -> list[Word]:
    """From "select_related removes them" or "2,412 queries, one for each row", what follows the mark's own text."""
    count = 0
    while count < len(words) and (said := stems(words[count].text, rules)) <= shown:
        if not said and (count or key(words[count]) not in ("the", "this", "that")):
            break
        count += 1
    rest = words[count:]
    if len(rest) < 3 or len(content(words[:count], rules)) * 2 < max(len(shown), 1):
        return words
    predicate = key(rest[0]) in ("is", "are", "was", "means", "has", "does", "will", "which") or (
        words[count - 1].term and key(rest[0]).endswith("s") and key(rest[1]) in rules.function_words
    )
    return rest if predicate or ends_clause(words[count - 1].text) else words


def can_spare(clause: list[Word], shown: set[str], rules: Language) -> bool:
    limiting = any(is_negation(word, rules) or key(word) in CONDITIONS | {"but"} for word in clause)
    return key(clause[0]) in rules.joiners and not limiting and not content(clause, rules) & shown


def shortened(text: str, length: int = 32) -> str:
    if len(text) <= length:
        return text
    return bare_end(text[:length].rsplit(" ", 1)[0]).rstrip("…") + "…"


def screen_heading(text: ScreenText) -> str:
    """The line that stands out by its size, or else a short one alone at the top."""
    if not text.lines:
        return ""
    usual = median(line[0].rect[3] for line in text.lines)
    lines = [(line[0].rect, join_words(word.text for word in line)) for line in text.lines]
    wordy = [
        (rect, words)
        for rect, words in lines
        if 4 <= len(words) <= TITLE_LENGTH and words[0].isalpha() and sum(map(str.isalpha, words)) > 0.6 * len(words)
    ]
    if large := [(rect[3], -rect[1], words) for rect, words in wordy if rect[3] >= 1.35 * usual]:
        return max(large)[2]
    top = [line for line in lines if line[0][1] < lines[0][0][1] + usual]
    return top[0][1] if len(top) == 1 and top[0] in wordy and top[0][0][1] < 2 * usual else ""


def alt_text(heading: str, labels: list[Label], text: ScreenText, rules: Language) -> str:
    lines = [join_words(word.text for word in line) for line in text.lines]
    subject = heading or shortened(", ".join(line for line in lines if len(fold(line)) > 3), 80)
    alt = rules.screenshot.format(f"“{subject}”") if subject else rules.untitled_screenshot
    named = [f"{label.number} “{label.screen_text}”" for label in labels if label.screen_text]
    return f"{alt}. {rules.marked.format(', '.join(named))}." if named else f"{alt}."
