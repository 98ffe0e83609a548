from models.languages.table import Language, phrases, roles, words

ENGLISH = Language(
    code="en",
    pipeline="en_core_web_sm",
    pipeline_version="3.8.0",
    alphabet="[a-z]",
    everyday_words=words(
        """a an the i me my we our you your it its they he she this that these there is are was were be been am have
        has had do does did dont don doesn didn isn t s can cant will would not no and but or if so as of to in
        on at for with from by about up out all any some very too just only really more most much than what when
        how why good great nice best better bad worst poor love loved like excellent amazing awesome perfect
        terrible horrible easy fast slow friendly helpful clean delicious work works working buy use get money
        time service staff food place room location game app product price quality thanks thank recommend never
        always ever nothing everything super ok top
        application impossible"""
    ),
    telling_words=words(
        """the and with this that it they you your our were have been would not but very really just from there when
        what which about because after get good great love loved don't didn't it's i'm i've can't
        delicious tasty amazing awesome friendly"""
    ),
    roles=roles(
        subject="nsubj nsubjpass",
        object="dobj",
        attribute="amod",
        predicate="acomp attr oprd",
        complement="xcomp pcomp",
        conjunct="conj",
        compound="compound nmod",
        adverb="advmod neg npadvmod",
        preposition="prep agent",
        oblique="pobj",
        relative="relcl acl",
        clause="advcl ccomp parataxis csubj",
        subordinator="mark",
        apposition="appos",
    ),
    negators=words("not n't nt no never nothing none neither nor hardly barely without nobody nowhere cannot"),
    negation_reach=7,
    not_negated_before=words("only matter doubt wonder mention"),
    negation_carriers=words("think say believe feel find call consider"),
    abilities=words("can ca could"),
    degrees=words("enough more"),
    negative_prefixes=("un", "in", "dis", "non", "non-"),
    false_opposites=words(
        """invaluable indifferent inflammable infamous incredible unbelievable unreal insane intense inside
        inviting incoming ingenious informed unbeatable unmatched unparalleled unending"""
    ),
    hypotheticals=words("could should would 'd wish if unless expect hope suppose"),
    contrasts=words("but however although though yet except while whereas despite"),
    additives=words("and & so because"),
    lukewarm=words("ok okay o.k. alright average decent ordinary standard adequate passable acceptable"),
    speakers=words("i we you me us"),
    anaphors=words("it they both them"),
    relatives=words("which that who"),
    vague_nouns=words(
        """thing things one ones time day night week weekend month year minute hour moment evening morning
        afternoon today way lot bit couple kind sort type part stuff something anything everything nothing
        someone anyone everyone friend wife husband boyfriend girlfriend mom mother dad father son daughter
        sister brother family kid child fan idea reason point fact case chance luck life world side end rest star
        review reviewer opinion expectation surprise job visit trip choice addition mistake problem issue
        complaint downside news sign note matter sense mind hand thanks try hit plus con pro experience occasion
        person birthday date gem find hype touch notch excuse"""
    ),
    containers=words("piece slice bowl cup glass plate order bottle pair bit couple lot kind sort type side rest"),
    plain_adjectives=words(
        """other same own many much few several such more most less least first second third last next only
        whole entire able sure due certain various different previous usual main overall - /"""
    ),
    set_phrases=phrases(
        """hard drive, hard disk, hard disc, hard copy, solid state, smart phone, smart watch, smart tv, safe mode,
        hot key, flat screen, dark mode, free trial, hot dog, hot sauce, hot chocolate, hot tub, happy hour,
        sweet potato, sweet tea, sour cream, soft drink, fast food, short rib, thin crust, dark chocolate, dim sum,
        sloppy joe, fine dining, wait staff, short sleeve, long sleeve, dry cleaning, short story"""
    ),
    stop_words=words(
        """be have do get go make come take say think know want try give see let put tell seem would could
        thing one lot bit way other more most many much few same such own sure able definitely always ever maybe truly
        exactly however instead finally right away home down off over ahead course yes"""
    ),
)
