from models.languages.table import UNIVERSAL_ROLES, Language, words

FRENCH = Language(
    code="fr",
    pipeline="fr_core_news_md",
    pipeline_version="3.8.0",
    pipeline_licence="LGPL-LR",
    alphabet="[a-zàâæçéèêëîïôœùûüÿ]",
    spelling={"œ": "oe"},
    everyday_words=words(
        """le la les l un une des du de d ce c cette ça je j il on nous vous me mon ma mes se est sont était a ai
        été fait ne n pas et mais ou si que qu qui comme à au aux en dans sur avec sans pour par très tres trop
        plus peu tout rien jamais toujours vraiment bien bon bonne mauvais mauvaise meilleur nul nulle excellent
        parfait génial super top rapide facile beau merci fonctionne marche recommande impossible argent prix
        qualité service livraison accueil produit jeu application"""
    ),
    roles=UNIVERSAL_ROLES,
    negators=words("ne n' pas jamais rien aucun sans ni guère non peu"),
    not_negated_before=words("seulement doute"),
    negative_prefixes=("in", "im", "ir", "dés", "dé", "mal", "mé"),
    false_opposites=words(
        """incroyable inoubliable imbattable incomparable inestimable indifférent impeccable irréprochable intense"""
    ),
    hypotheticals=words("si devoir espérer souhaiter"),
    contrasts=words("mais cependant pourtant toutefois néanmoins malgré sauf"),
    additives=words("et & car donc parce"),
    relatives=words("qui que dont lequel"),
    vague_nouns=words(
        """chose fois temps jour soir semaine mois an année minute heure moment sorte partie cas côté ami femme mari
        enfant famille gens personne étoile merci problème avis expérience"""
    ),
    plain_adjectives=words(
        """autre même premier deuxième second troisième dernier prochain suivant précédent seul tout plusieurs
        différent tel"""
    ),
    stop_words=words(
        """être avoir faire aller venir pouvoir devoir falloir dire donner voir savoir vouloir mettre prendre très
        plus moins beaucoup aussi encore déjà toujours vraiment ici tout autre même"""
    ),
)
