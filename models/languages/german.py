from models.languages.table import Language, roles, words

GERMAN = Language(
    code="de",
    pipeline="de_core_news_md",
    pipeline_version="3.8.0",
    no_lemma="--",
    adjective_tags=words("ADJD"),
    alphabet="[a-zäöüß]",
    capitalises_nouns=True,
    spelling={"ß": "ss"},
    everyday_words=words(
        """der die das den dem des ein eine einen einem ich es wir sie man mir mich sich ist sind war hat habe haben
        kann wird nicht kein keine und aber oder wenn dass wie als zu zum zur in im an am auf für mit von vom bei
        nach aus auch noch nur schon so sehr mehr immer wieder alles nichts leider einfach gut gute guter gutes
        schlecht schlechte toll tolle schön schnell schnelle beste super top geil lecker freundlich zufrieden
        danke gerne nie macht funktioniert empfehlen kaufen geld preis qualität lieferung essen spiel app"""
    ),
    roles=roles(
        subject="sb",
        object="oa",
        attribute="nk/ADJ",
        predicate="pd",
        complement="oc",
        coordinator="cd",
        conjunct="cj",
        compound="pnc",
        adverb="mo ng",
        preposition="mo/ADP mnr op pg sbp cvc",
        oblique="nk/NOUN nk/PROPN ag da og",
        relative="rc",
        clause="mo/VERB mo/AUX re rs par",
        subordinator="cp",
        apposition="app",
    ),
    negators=words("nicht kein keine keiner keinerlei nie niemals nichts nix niemand ohne weder kaum keineswegs"),
    not_negated_before=words("nur"),
    negative_prefixes=("un", "in"),
    false_opposites=words(
        """unglaublich unheimlich unschlagbar unbezahlbar unvergesslich unvergleichlich unendlich unbedingt"""
    ),
    hypotheticals=words("wenn falls sollen wünschen hoffen erwarten"),
    contrasts=words("aber jedoch doch allerdings obwohl sondern trotz trotzdem dennoch"),
    additives=words("und & weil denn deshalb daher"),
    relatives=words("welcher"),
    vague_nouns=words(
        """ding sache mal zeit tag abend woche monat jahr minute stunde art teil fall grund ende frau mann freund
        kind familie leute stern dank problem bewertung meinung erfahrung"""
    ),
    plain_adjectives=words(
        """anderer erster zweiter dritter letzter nächster weit weiterer eigen gleich ganz einzig viel wenig
        verschieden wirklich absolut echt total völlig ziemlich relativ extrem eigentlich natürlich"""
    ),
    stop_words=words(
        """sein haben werden können müssen sollen wollen machen geben gehen kommen sagen wissen lassen finden sehen
        bekommen sehr auch noch schon nur so mal immer wieder hier da dann ganz mehr viel anderer"""
    ),
)
