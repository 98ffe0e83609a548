"""Column names in German, Spanish, French, Italian, Dutch and Portuguese, put into the English that names.py knows."""

import re
import unicodedata
from functools import cache, lru_cache

# An English word, then regular expressions for it: without accents, with "_" for a space, and the longer phrase first.
# A "verdict" is a review or its stars, as the values show. The German "Note" is left out, because its best is 1.
_GLOSSARIES = {
    "de": "verdict bewertung beurteilung; review rezension kommentar meinung erfahrung(sbericht)? anmerkung bemerkung; "
    "text inhalt nachricht freitext; title titel; headline ue?berschrift betreff zusammenfassung; "
    "pros vorteil pluspunkt stae?rke positiv gefallen gefae?llt gut ^plus$; per pro(?=_(?!und)); "
    "cons nachteil minuspunkt schwae?che negativ [ck]ontra schlecht verbesser\\w+ ^minus$; not nicht weniger; "
    "why warum; response antwort erwiderung; owner inhaber hae?ndler verkae?ufer anbieter betreiber entwickler; "
    "author autor verfasser rezensent bewerter; customer kunde (be)?nutzer gast kae?ufer; rating wertung; "
    "stars stern(e?anzahl)? anzahl_(der_)?stern; score punkte punktzahl bewertungsergebnis; overall gesamt; "
    "satisfaction zufriedenheit; "
    "likely wahrscheinlich; recommend (weiter)?(empfehl(ung)?|empfohlen); date datum zeit(punkt|stempel)?; "
    "created erstell(t|ung) veroe?ffentlich(t|ung); updated geae?ndert aktualisiert; product produkt artikel; "
    "sku artikel_nummer; company unternehmen firma; store filiale standort; language sprache; id nummer nr; "
    "count anzahl hilfreich durchschnitt; translation ue?bersetzung; description beschreibung; and und oder; "
    "of de[rs] vo[mn] auf zu[mr]; the die das am ihr",
    "es": "verdict valoracion evaluacion; review resena comentario opinion critica observacion; "
    "text texto contenido mensaje; title titulo; headline asunto resumen; "
    "pros ventaja (puntos?_|aspectos?_)?(positiv[oa]|fuerte) lo_(bueno|mejor) a_favor gust(o|ado); "
    "cons desventaja inconveniente (puntos?_|aspectos?_)?(negativ[oa]|debil) lo_(malo|peor) (en_)?contra mejorar "
    "sugerencia; with con(?=_); not no menos; why por_que motivo; response respuesta contestacion; "
    "owner propietario vendedor dueno; author autor; customer cliente usuario huesped comprador; "
    "rating puntuacion calificacion nota voto$; stars (numero_de_)?estrella; overall general global; "
    "satisfaction satisfaccion; likely probab\\w+; recommend recom(e|ie)nd\\w+; date fecha hora; "
    "created creacion publicacion; updated actualizacion; product producto articulo restaurante; company empresa; "
    "store tienda sucursal; name nombre; language idioma; count numero votos util media promedio; "
    "translation traduccion; description descripcion; and y o; of del?; the el la lo su tu",
    "fr": "verdict avis evaluation appreciation; review commentaire critique remarque temoignage; "
    "text texte contenu; title titre; headline objet sujet resume; "
    "pros avantage (points?_)?(positif|fort) ^(les_)?plus$ ^pour$ aime plu$ apprecie; "
    "cons inconvenient (points?_)?(negatif|faible) ^(les_)?moins$ ^contre$ defaut deplu (points?_a_)?amelior\\w+; "
    "not pas moins; why pourquoi; response reponse; owner proprietaire vendeur marchand gerant; author auteur pseudo; "
    "customer utilisateur acheteur; rating note notation; stars (nombre_d_)?etoile; overall global generale?; "
    "likely probab\\w+; recommend recommand\\w+; date heure horodat\\w+; created publication publie cree; "
    "updated mise_a_jour; product produit article etablissement; company entreprise; store magasin boutique; "
    "name nom prenom; language langue; id identifiant; count nombre nb utile moyenne; translation traduction; "
    "and et ou; of de du d a au sur; the le la l votre",
    "it": "verdict valutazion[ei] giudizio; review recension[ei] comment[oi] opinion[ei] parere; "
    "text testo contenuto messaggio; title titolo; headline oggetto; "
    "pros vantaggi pregi punti_di_forza (\\w+_)?positiv[oie] piaciuto; "
    "cons svantaggi difetti punti_deboli (\\w+_)?negativ[oie] contro miglior(are|amenti) suggerimenti; with con(?=_); "
    "not non meno; why perche motivo; response rispost[ae]; owner proprietario venditore titolare gestore; "
    "author autore recensore; customer cliente utente ospite; rating voto punteggio; stars (numero_(di_)?)?stell[ae]; "
    "overall complessiv[oa] generale; satisfaction soddisfazione; likely probabil\\w+; "
    "recommend consigli(at[oa]|eresti); date data ora; created creazione pubblicazione; updated aggiornamento; "
    "product prodotto articolo ristorante struttura; company azienda; store negozio; name nome; language lingua; "
    "count numero voti util[ei] media; translation traduzione; description descrizione; and e o; "
    "of di del(l[ao]?)? al(la)? su; the il la tu[oa]",
    "nl": "verdict beoordeling waardering oordeel; review recensie opmerking commentaar mening ervaring toelichting; "
    "text tekst inhoud bericht; title titel; headline onderwerp samenvatting; "
    "pros pluspunt voorde(el|len) sterke_punten positief goed ^plus$; "
    "cons minpunt nade(el|len) zwakke_punten negatief slecht (ver)?beter\\w* contra ^min$; not niet minder; "
    "why waarom; response antwoord reactie; owner eigenaar verkoper; author auteur schrijver beoordelaar; "
    "customer klant gebruiker gast; rating (rapport)?cijfer; stars (aantal_)?sterren; overall totaal algemeen; "
    "satisfaction tevredenheid; likely waarschijnlijk; recommend aanbev\\w+ aanrader; date datum tijd(stip)?; "
    "created geplaatst aangemaakt; updated gewijzigd; product artikel; company bedrijf; store winkel vestiging; "
    "name naam; language taal; id nummer nr; count aantal nuttig gemiddeld; translation vertaling; "
    "description (om|be)schrijving; and en of; of van op; the de het uw",
    "pt": "verdict avaliac(ao|oes); review comentario opiniao resenha critica observac(ao|oes) depoimento; "
    "text texto conteudo mensagem; title titulo; headline assunto resumo; "
    "pros pro vantage(m|ns) (pontos?_|aspectos?_)?(positiv[oa]|forte) gost(ei|ou); "
    "cons desvantage(m|ns) (pontos?_|aspectos?_)?(negativ[oa]|fraco) contra melhor(ar|ia) sugest(ao|oes); "
    "not nao menos; why por_que motivo; response resposta; owner proprietario vendedor lojista; "
    "author autor avaliador; customer cliente usuario utilizador hospede comprador; "
    "rating nota classificacao pontuacao; stars (numero_de_)?estrela; overall geral; satisfaction satisfacao; "
    "likely probabilidade provavel; recommend recomend\\w+; date data hora; created criacao publicacao; "
    "updated atualizacao; product produto artigo restaurante; company empresa; store loja; name nome; "
    "language idioma; count numero votos util uteis media; translation traducao; description descricao; and e ou; "
    "of d[aeo] ao?; the o sua seu",
}
LANGUAGES_GLOSSED = tuple(_GLOSSARIES)
# These are read in a table that other words show to be in their language, but they do not show it.
_ALSO_ENGLISH = re.compile(
    r"(note|data|plus|minus|min|contra|article|media|evaluation|appreciation|critique|resume|notation|publication|"
    r"inconvenient|(points? )?fort|general|global|pour|pseudo|boutique|gut|stern|nr|nb|ora|util|probab\w+|positive|"
    r"negative|handler|datum|gusto|forte|recomend(ed|ation)?|recommand(ed)?|\w+ (positive|negative))s?"
)
_SMALL_WORDS = ("of", "the", "and", "not", "with", "per")
_COMPOUNDING = ("de", "nl")  # The others put the main word first: "autore recensione".
_LAST_OF_COMPOUND = re.compile(
    r"(?<=\w{4})(?<!frei)(?=(te(x|ks)t|datum|titel|name|naam|nummer|antwoo?r[td]|bewertung|beoordeling|kommentar|"
    r"rezension|meinung|score|zufriedenheit|beschreibung)\b)"
)
_RANGE = re.compile(r"(\d+) ?(?:-|–|bis|à|al?|tot) ?(\d+)")
_OUT_OF = re.compile(r"(?:/|\b(?:von|sobre|sur|su) )(\d+)")


def without_accents(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))


def gloss(name: str, lang: str, *, holds_ratings: bool) -> str:
    """The name word for word, in English order: "Auteur de l'avis" is "review author". Unknown words stay."""
    if name.isascii() and all(word == english for step in name.split(".") for word, english in _words(step, lang)):
        return name
    steps = []
    for step in name.split("."):
        words = [english for _, english in _words(step, lang) if english != "the"]
        phrases = [phrase.split() for phrase in re.split(r"\bof\b", " ".join(words))]
        if "?" not in step:
            phrases = [phrase if lang in _COMPOUNDING else phrase[::-1] for phrase in reversed(phrases)]
        steps.append(" ".join(word for phrase in phrases for word in phrase))
    english = re.sub(r"author (review|verdict)", r"\1 author", ".".join(steps))  # never the author's review
    is_rating = holds_ratings and not re.search(r"\b(id|date)\b", english)
    scale = [f"{low}-{high}" for low, high in _RANGE.findall(name)] or [f"/{top}" for top in _OUT_OF.findall(name)]
    return " ".join([english.replace("verdict", "rating" if is_rating else "review"), *scale])


def own_words(name: str, lang: str) -> list[str]:
    """Those of the language's words in a name that English would not use."""
    known = (word for word, english in _words(name, lang) if english not in (word, *_SMALL_WORDS))
    return [word for word in known if not _ALSO_ENGLISH.fullmatch(word)]


@lru_cache(maxsize=4096)
def _words(name: str, lang: str) -> list[tuple[str, str]]:
    """Each word or phrase, and its English."""
    plain = " ".join(re.findall(r"[^\W\d_]+|\?", without_accents(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))
    plain = _LAST_OF_COMPOUND.sub(" ", plain) if lang in _COMPOUNDING else plain
    return [(word[0], word.lastgroup or word[0]) for word in _pattern(lang).finditer(plain)]


@cache
def _pattern(lang: str) -> re.Pattern[str]:
    entries = (entry.split() for entry in _GLOSSARIES[lang].split(";"))
    known = "|".join(f"(?P<{english}>{'|'.join(words).replace('_', ' ')})" for english, *words in entries)
    ending = "(?:e?[ns]?|er)" if lang in _COMPOUNDING else "(?:e?s?)"
    return re.compile(rf"(?:{known}){ending}(?!\S)|\S+")
