from models.languages.table import UNIVERSAL_ROLES, Language, words

ITALIAN = Language(
    code="it",
    pipeline="it_core_news_md",
    pipeline_version="3.8.0",
    pipeline_licence="CC BY-NC-SA 3.0, which forbids commercial use",
    alphabet="[a-zàèéìíòóùú]",
    everyday_words=words(
        """il lo la i gli le l un una uno mi si ci io è sono era ho ha hanno stato non e ed ma o se che come perché
        di del della dei a al alla da in nel con senza per su molto più troppo poco tutto tutti niente mai sempre
        davvero questo bene male buono buona ottimo ottima ottimi bello bella bel pessimo pessima migliore
        eccellente perfetto veloce veloci facile gentile gentili bravi grazie funziona consiglio consigliato
        soldi prezzo qualità servizio personale cibo prodotto gioco app"""
    ),
    roles=UNIVERSAL_ROLES,
    negators=words("non no né mai niente nulla nessuno nessun senza neanche nemmeno neppure poco"),
    not_negated_before=words("solo soltanto dubbio"),
    negative_prefixes=("in", "im", "ir", "dis", "s", "mal"),
    false_opposites=words(
        """incredibile indimenticabile imbattibile insuperabile incomparabile indifferente impeccabile intenso
        informale spesso scarso sporco stretto strano"""
    ),
    hypotheticals=words("se dovere sperare aspettare"),
    contrasts=words("ma però tuttavia sebbene nonostante tranne invece"),
    additives=words("e ed perché quindi"),
    relatives=words("che cui quale"),
    vague_nouns=words(
        """cosa volta tempo giorno sera settimana mese anno minuto ora momento tipo parte caso modo amico moglie
        marito figlio famiglia gente persona stella grazie problema recensione esperienza"""
    ),
    plain_adjectives=words(
        """altro stesso proprio primo secondo terzo ultimo prossimo successivo precedente unico solo vario diverso
        tale"""
    ),
    stop_words=words(
        """essere avere fare andare venire potere dovere dire dare vedere sapere volere mettere stare molto più meno
        tanto anche ancora già sempre davvero qui così solo altro stesso"""
    ),
)
