from models.languages.table import UNIVERSAL_ROLES, Language, words

SPANISH = Language(
    code="es",
    pipeline="es_core_news_md",
    pipeline_version="3.8.0",
    pipeline_licence="GPL 3.0",
    alphabet="[a-záéíóúüñ]",
    opening_marks="¿¡",
    everyday_words=words(
        """el la los las un una lo le me mi se te su yo es son está esta este esto fue era ha he hay tiene no ni y
        pero o si que como porque cuando de del a al en con sin por para muy más mas mucho poco tan ya todo nada
        nunca siempre bien mal bueno buena buen malo mala mejor peor excelente pésimo pésima perfecto genial
        rápido fácil bonito rico gracias gusta encanta funciona recomiendo recomendable dinero precio calidad
        servicio atención comida lugar producto juego aplicación app"""
    ),
    roles=UNIVERSAL_ROLES,
    negators=words("no ni nunca jamás nada nadie ninguno ningún sin tampoco apenas poco"),
    not_negated_before=words("solo sólo solamente obstante embargo duda"),
    negative_prefixes=("in", "im", "ir", "des"),
    false_opposites=words(
        """increíble inmejorable inolvidable insuperable inigualable incomparable indiferente impresionante
        impecable intenso informal"""
    ),
    hypotheticals=words("si ojalá deber esperar"),
    contrasts=words("pero aunque sino embargo obstante excepto salvo"),
    additives=words("y e porque además"),
    relatives=words("que cual"),
    vague_nouns=words(
        """cosa vez tiempo día noche semana mes año minuto hora momento tipo parte caso verdad amigo mujer marido
        hijo familia gente persona estrella gracia problema opinión experiencia"""
    ),
    plain_adjectives=words(
        """otro mismo propio primero primer segundo tercero último próximo siguiente anterior único solo varios
        diferente demás general"""
    ),
    stop_words=words(
        """ser estar haber tener hacer ir venir poder decir dar ver saber querer poner parecer muy más menos mucho
        tan ya también siempre aquí bastante así solo otro mismo"""
    ),
)
