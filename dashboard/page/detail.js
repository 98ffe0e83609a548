// All about the chosen aspect.

import { h } from "./dom.js";
import { percent, plural, whole } from "./format.js";
import { figure } from "./marks.js";
import { quoteBlock, telling, wholeReviewLink } from "./quotes.js";
import { OTHER, OVERALL, POLARITIES, isFormer, isNamed, openDialog } from "./state.js";
import { themeList } from "./theme-list.js";
import { trendSection } from "./trend.js";

export function detailPanel(view) {
  const { aspect } = view;
  if (!aspect) return null;
  const share = (polarity) =>
    figure(
      view,
      { aspect: aspect.id, polarity },
      `.tile.${polarity}`,
      plural(aspect[polarity], `${polarity} mention`),
      h("span.number", percent(aspect[polarity] / aspect.mentions)),
      h("span.note", `${whole(aspect[polarity])} ${polarity === "neutral" ? "neutral or mixed" : polarity}`),
    );
  const themes = view.themes.themes.filter((theme) => theme.aspect === aspect.id);
  const examples = Object.values(view.quotes).flatMap((quotes) => telling(quotes, view.words.adjectives) ?? []);
  return h(
    "section.card.detail",
    h(
      "header",
      h("h2", aspect.name),
      view.source.live &&
        isNamed(aspect.id) &&
        !isFormer(aspect.id) &&
        h("button.small.screen", { onclick: () => openDialog("aspect", { id: aspect.id }) }, "Edit"),
    ),
    aspect.id === OVERALL && h("p.note", "Opinions of the thing as a whole."),
    aspect.id === OTHER && h("p.note", "Opinions of something that fits no aspect."),
    isFormer(aspect.id) && h("p.note", "An aspect of an earlier model, until its reviews are scored again."),
    h("div.tiles", POLARITIES.map(share)),
    examples.map((quote) => quoteBlock(view, quote, wholeReviewLink(quote.review))),
    themeList(view, themes, view.scope),
    trendSection(view),
  );
}
