from models.languages.table import UNIVERSAL_ROLES, Language, words

PORTUGUESE = Language(
    code="pt",
    pipeline="pt_core_news_md",
    pipeline_version="3.8.0",
    pipeline_licence="CC BY-SA 4.0",
    alphabet="[a-záàâãçéêíóôõúü]",
    everyday_words=words(
        """o a os as um uma eu me meu minha se você é são está esta esse essa isso foi era tem não nao nem e mas ou
        que como porque quando de do da dos das ao em no na com sem por para pra muito mais pouco já só tudo nada
        nunca sempre bem mal bom boa ruim melhor pior ótimo otimo ótima péssimo pessimo excelente perfeito
        horrível legal lindo rápido fácil obrigado gostei adorei funciona recomendo vale dinheiro preço qualidade
        serviço atendimento comida lugar produto jogo aplicativo app"""
    ),
    roles=UNIVERSAL_ROLES,
    negators=words("não nao nem nunca jamais nada ninguém nenhum sem tampouco pouco"),
    not_negated_before=words("só apenas somente dúvida"),
    negative_prefixes=("in", "im", "ir", "des"),
    false_opposites=words(
        """incrível inesquecível imbatível insuperável inigualável incomparável indiferente impecável intenso
        informal"""
    ),
    hypotheticals=words("caso dever esperar tomara"),
    contrasts=words("mas porém contudo entretanto embora apesar exceto"),
    additives=words("e porque pois portanto"),
    relatives=words("que qual"),
    vague_nouns=words(
        """coisa vez tempo dia noite semana mês ano minuto hora momento tipo parte caso verdade amigo mulher marido
        filho família gente pessoa estrela problema avaliação opinião experiência"""
    ),
    plain_adjectives=words(
        """outro mesmo próprio primeiro segundo terceiro último próximo seguinte anterior único vário diferente
        demais geral"""
    ),
    stop_words=words(
        """ser estar haver ter fazer ir vir poder dizer dar ver saber querer ficar achar muito mais menos tão já
        também ainda sempre aqui bastante assim só outro mesmo"""
    ),
)
