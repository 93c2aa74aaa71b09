"""Word lists for the languages that get more than punctuation and timing. Any other language gets `PLAIN`."""

from dataclasses import dataclass


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Language:
    """Sets hold lower-case words. Other fields are regular expressions, or templates."""

    hesitations: frozenset[str] = words("uh uhh umm uhm hmm hm mmm")
    joiners: frozenset[str] = frozenset()  # begin a clause
    function_words: frozenset[str] = frozenset()
    pointing: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    conditions: frozenset[str] = frozenset()  # begin a clause that cannot stand alone
    subjects: frozenset[str] = frozenset()  # may begin a sentence
    repeats_for_effect: bool = True  # whether a doubled word may be meant, as in Turkish "yavaş yavaş"
    asides: str = "(?!)"  # empty when set off by commas
    openers: str = "(?!)"  # empty at the start of a sentence
    repairs: str = "(?!)"  # said between a slip and its correction
    lead_ins: str = "(?!)"  # empty at the start of a label
    introductions: str = "(?!)"  # followed by what a screen or a guide is about
    conclusions: str = "(?!)"
    prompt: str = ""  # a sentence that says nothing, from which Whisper copies capitals and punctuation
    screenshot: str = "{}"
    untitled_screenshot: str = "Screenshot"
    marked: str = "{}"


PLAIN = Language()

ENGLISH = Language(
    hesitations=PLAIN.hesitations | words("um er erm ah eh ahem mhm"),
    joiners=words("and but so because which where then while otherwise although unless until or whereas"),
    function_words=words(
        "a an the this that these those it its is are was were be been am i you we they he she me us them my your our "
        "their to of in on at by for from with as into and or but so if then than do does did has have had will would "
        "can could should not no there here what which who when where how why all any some just very up out one "
        "it's that's we're i'm you're there's"
    ),
    pointing=words("this these here"),
    negations=words("no not never none nothing nobody neither nor without cannot"),
    conditions=words(
        "if unless when whenever while until once before after since although because as to for except only"
    ),
    subjects=words("i we you it this that there they then the i'm we're it's that's there's"),
    repeats_for_effect=False,
    asides=r"you know|i mean|like|basically|sort of|kind of|you see|let's see|let me see|okay|well",
    openers=r"(?:okay|ok|alright|all right|anyway|yeah|oh)\b,?(?: so\b(?! far| that| much| many),?)?"
    r"|(?:right|well|so|now),(?: so\b,?)?|so yeah\b,?|so basically\b,?|basically\b,?|and yeah\b,?",
    repairs=r"(?:no,? )?(?:sorry|wait|i mean|or rather|make that|i meant)(?:,? (?:no|i mean|i meant))?",
    lead_ins=r"(?:and|but|so|then|now|also|next|finally|first|because|which(?= is)|please)\b(?! of| that| far),?"
    r"|(?:as )?(?:you|we) (?:can |will |'ll )?(?:see|notice)\b(?: here)?"
    r"(?: that\b(?= (?:the|it|we|there|both|all|each|they|you|this|our|my|no|every)\b))?,?"
    r"|(?:(?:right|down|up|over) )?here\b(?! is|'s| are),?|(?:if you )?(?:look at|notice|see) (?:this|that|here),"
    r"|(?:down|up|over) (?:in|at|on) the (?:corner|top|bottom|left|right)\b(?! of),?"
    r"|(?:(?:this|that|here|it|which)(?: one| here)?(?: is|'s)|(?:these|here) are|is|we have|we've got)"
    r"(?= (?:the|a|an|our|my|your|where|what|how|why) )",
    introductions=r"(?:today |now )?(?:let me|let's|i'll|i will|i want to|i'd like to|i'm going to|i am going to|"
    r"we're going to|we'll|i wanted to)(?: quickly| just)? (?:walk (?:you )?through|show you|go (?:through|over)|"
    r"(?:take a |have a )?look at|talk about|explain|take you through)"
    r"|(?:this|here)(?: is|'s)(?= (?:the|a|an|our|my|your|one of|how|why|what|where) )|these are(?= (?:the|our|my) )"
    r"|(?:we're|we are|you're|you are) looking at|(?:right now )?(?:i'm|i am|we're|we are) (?:inside|in|on)"
    r"(?= (?:my|our|the) )",
    conclusions=r"^(?:and |but )?(?:so|that's why|that is why|that way|in short|in the end|the (?:fix|lesson|point|"
    r"result|good news))\b|\b(?:always|never|make sure|remember to|should|must|means|fixe[sd]|"
    r"you(?: are|'re) done|all it takes)\b",
    prompt="That is what we have here.",
    screenshot="Screenshot of {}",
    untitled_screenshot="Screenshot",
    marked="Marked: {}",
)

TURKISH = Language(
    hesitations=PLAIN.hesitations | words("ee eee ıı ııı ıh hım hımm aa"),
    joiners=words("ve ama fakat çünkü ancak sonra yoksa veya"),
    function_words=words("bir bu şu o ve ile de da mi mı ki için gibi çok daha en ama var"),
    pointing=words("bu şu burada şurada buradaki şuradaki burası şurası buraya bunu şunu"),
    negations=words("değil yok hiç asla hayır"),
    asides=r"şey|yani|işte|hani|falan",
    openers=r"(?:evet|tamam|peki|şimdi|yani|işte|şey),",
    repairs=r"pardon|yok pardon|daha doğrusu",
    lead_ins=r"(?:ve|ama|sonra|şimdi)\b,?|(?:burada|şurada)(?: da)?\b,?|gördüğünüz gibi,?",
    conclusions=r"^(?:bu yüzden|sonuç olarak|kısacası|böylece|artık)\b|\b(?:mutlaka|asla|unutmayın)\b",
    prompt="Ekranda bunlar var.",
    screenshot="Ekran görüntüsü: {}",
    untitled_screenshot="Ekran görüntüsü",
    marked="İşaretlenenler: {}",
)


def basic(hesitations: str, joiners: str, pointing: str, screenshot: str, marked: str) -> Language:
    return Language(
        hesitations=PLAIN.hesitations | words(hesitations),
        joiners=words(joiners),
        pointing=words(pointing),
        screenshot=screenshot + ": {}",
        untitled_screenshot=screenshot,
        marked=marked + ": {}",
    )


KNOWN = {
    "en": ENGLISH,
    "tr": TURKISH,
    "de": basic("äh ähm öh", "und aber weil dann oder denn", "hier dieser diese dieses", "Bildschirmfoto", "Markiert"),
    "es": basic("eh em ehm", "y pero porque entonces luego", "aquí este esta esto", "Captura de pantalla", "Marcado"),
    "fr": basic("euh heu", "et mais parce puis donc", "ici ce cette voici", "Capture d’écran", "Repères"),
    "it": basic("ehm", "e ma perché poi quindi", "qui questo questa", "Schermata", "In evidenza"),
    "pt": basic("hã ahn", "e mas porque depois então", "aqui este esta isto", "Captura de tela", "Marcado"),
    "ru": basic("э ээ эм", "и но потому затем", "здесь тут это вот", "Снимок экрана", "Отмечено"),
    "ja": basic("えーと えっと えー", "", "ここ これ この", "スクリーンショット", "マーク"),
    "zh": basic("呃", "", "这里 这个", "屏幕截图", "标记"),
}


def language_for(code: str | None) -> Language:
    return KNOWN.get(code or "en", PLAIN)
