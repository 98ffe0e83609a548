"""What exports and people call each column."""

import re
import unicodedata
from functools import lru_cache

from aspectstream.files.options import ReadOptions, Role

# Best first. Names joined by "=" are equally good, so a file with two of them is ambiguous.
_NAMES: dict[Role, str] = {
    "text": """
        text=reviewtext=reviewstext=reviewbody=reviewcontent=fulltext=commenttext=feedbacktext=текст=текстотзыва
        review=reviews=customerreview=reviewcomment=verifiedreviews=body=content=contentlabel=comment=comments
        =feedback=customerfeedback=отзыв=отзывы=комментарий""",
    "rating": """
        rating reviewrating reviewsrating starrating stars reviewstars overallrating overall ratingoverall
        ratingsoverall userrating customerrating reviewscore reviewerscore score star ratings ratingvalue imratinglabel
        оценка рейтинг звезды звёзды""",
    "time": """
        time unixreviewtime reviewdate reviewsdate reviewtime reviewsubmitdateandtime datetime timestamp date createdat
        created reviewcreated createtime createddate datecreated publishedat publishedatdate publisheddate
        datepublished published postedat dateposted postdate submittedat submissiontime at updatedat updated
        updatedlabel дата датаотзыва время""",
    "item": """
        item itemname product productname producttitle business businessname restaurant restaurantname hotel hotelname
        place placename app appname itemid productid asin asins parentasin sku producthandle businessid restaurantid
        hotelid placeid listingid appid packagename clothingid store location branch товар продукт ресторан отель
        заведение приложение артикул""",
    "id": "reviewid reviewsid id commentid uuid idотзыва",
    "lang": "lang language reviewlanguage reviewerlanguage languagecode язык",
}

RANKS: dict[Role, dict[str, int]] = {
    role: {
        name: rank for rank, group in enumerate(re.split(r"\s+(?![\s=])", names)) for name in re.findall(r"\w+", group)
    }
    for role, names in _NAMES.items()
}


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """The same for "Review Text", "review_text" and "reviewText (optional)"."""
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def roles_named(cells: list[str], options: ReadOptions) -> set[Role]:
    """The roles that a row would name, were it the header."""
    names = {plain_name(cell) for cell in cells if 0 < len(cell) <= 300}
    return {
        role
        for role, ranks in RANKS.items()
        if (plain_name(given) in names if (given := options.column(role)) else names & ranks.keys())
    }
