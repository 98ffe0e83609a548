from models.languages.table import UNIVERSAL_ROLES, Language, words

DUTCH = Language(
    code="nl",
    pipeline="nl_core_news_md",
    pipeline_version="3.8.0",
    pipeline_licence="CC BY-SA 4.0",
    alphabet="[a-záéèëíïóöúü]",
    everyday_words=words(
        """de het een ik je we ze hij hem mijn me dit dat deze die er is zijn was waren heb heeft had kan wordt niet
        geen en maar of als dan te in op aan voor met van bij naar uit om ook nog al wel zo heel erg zeer echt
        veel meer alles niets nooit altijd wat goed goede slecht slechte mooi mooie leuk leuke fijn fijne prima
        super top snel snelle handig makkelijk lekker vriendelijk tevreden blij bedankt werkt aanrader geld prijs
        kwaliteit levering eten product spel app"""
    ),
    roles=UNIVERSAL_ROLES,
    negators=words("niet geen nooit niets niks niemand nergens zonder noch nauwelijks"),
    not_negated_before=words("alleen"),
    negative_prefixes=("on", "in"),
    false_opposites=words(
        """ongelooflijk ongelofelijk onvergetelijk onbetaalbaar onverslaanbaar ongekend oneindig ontzettend
        informeel"""
    ),
    hypotheticals=words("als indien zullen hopen verwachten wensen"),
    contrasts=words("maar echter hoewel toch ondanks behalve terwijl"),
    additives=words("en & want omdat dus"),
    relatives=words("die dat welk"),
    vague_nouns=words(
        """ding keer tijd dag avond week maand jaar minuut uur moment soort deel geval beetje vriend vrouw man kind
        familie mens ster dank probleem recensie mening ervaring"""
    ),
    plain_adjectives=words(
        """ander eigen eerste tweede derde laat laatst volgend vorig enig heel erg echt veel weinig verschillend
        gewoon eigenlijk natuurlijk ontzettend"""
    ),
    stop_words=words(
        """zijn hebben worden kunnen moeten zullen willen doen maken gaan komen zeggen weten laten vinden zien
        krijgen zeer heel erg ook nog al wel zo weer hier er dan meer veel ander"""
    ),
)
