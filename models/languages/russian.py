from models.languages.table import Language, roles, words

RUSSIAN = Language(
    code="ru",
    pipeline="ru_core_news_lg",
    pipeline_version="3.4.0",
    lemmatizer="pymorphy3",
    alphabet="[а-яё]",
    spelling={"ё": "е"},
    common_words=words(
        """во со то бы же чем всем лучше
        я мы вы он она они мне меня это этот все всё что как не нет ни и но а или если в на с к у по за из от для
        без очень так уже еще ещё только просто был была было были есть можно всегда никогда хорошо хороший
        хорошая хорошее плохо плохой отлично отличный отличная отличное ужасно лучший супер класс вкусно быстро
        удобно спасибо нравится понравилось работает рекомендую советую деньги цена качество обслуживание еда
        место товар игра приложение"""
    ),
    roles=roles(
        subject="nsubj nsubj:pass",
        object="obj",
        attribute="amod",
        complement="xcomp csubj",
        conjunct="conj",
        compound="compound flat flat:name flat:foreign",
        adverb="advmod",
        oblique="obl nmod iobj obl:agent",
        relative="acl acl:relcl",
        clause="advcl ccomp parataxis",
        auxiliary="cop aux aux:pass",
        subordinator="mark",
        apposition="appos",
        determiner="det nummod nummod:gov",
    ),
    negators=words("не ни нет без нельзя никакой"),
    negation_reach=4,
    not_negated_before=words("только просто"),
    negation_carriers=words("сказать назвать оказаться мочь"),
    negative_prefixes=("не", "без", "бес"),
    false_opposites=words(
        """невероятный необыкновенный необычный неповторимый незабываемый бесценный бесподобный неимоверный
        нереальный невообразимый неописуемый недавний бесплатный безумный"""
    ),
    hypotheticals=words("бы если ожидать надеяться должный должен"),
    contrasts=words("но однако зато хотя а несмотря"),
    additives=words("и поэтому потому"),
    lukewarm=words("нормальный нормально средний средне средненький обычный сносный приемлемый стандартный терпимый"),
    speakers=words("я мы ты вы мне нам меня нас"),
    anaphors=words("он она оно они"),
    relatives=words("который"),
    vague_nouns=words(
        """раз время день вечер утро год месяц неделя час минута момент дело вещь случай друг подруга муж жена мама
        папа дочь сын семья ребенок человек гость компания впечатление отзыв мнение слово плюс минус целое итог
        звезда спасибо проблема вопрос образ сторона повод настроение рождение часть конец ожидание"""
    ),
    containers=words("кусок кусочек чашка бокал стакан тарелка бутылка пара куча"),
    plain_adjectives=words(
        """самый другой сам один первый второй третий последний следующий данный остальной некоторый многий
        единственный прошлый общий целый должный должен основной разный"""
    ),
    stop_words=words(
        """быть мочь стать сказать говорить хотеть знать делать сделать иметь идти решить оказаться являться
        раз самый другой сам один данный прочий иной первый последний"""
    ),
)
