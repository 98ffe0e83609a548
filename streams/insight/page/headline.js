// The answer in two sentences, for a reader who goes no further.

import { byId, h } from "./dom.js";
import { listed, periodName, plural } from "./format.js";
import { OVERALL, choose } from "./state.js";
import { rankItems, sumOf, weightOf } from "./statistics.js";

const FEWEST_MAIN = 3;

export function selectAspect(aspect) {
  choose({ aspect });
  const { top } = byId("detail").getBoundingClientRect();
  if (top > innerHeight / 2 || top < -innerHeight / 3) byId("detail").scrollIntoView({ behavior: "smooth" });
}

/** A stray mention or two is named only where there is nothing more. */
function leaders(view, polarity) {
  const named = view.aspects.filter((aspect) => aspect.id !== OVERALL && aspect[polarity]);
  named.sort((a, b) => weightOf(b, polarity) - weightOf(a, polarity));
  const main = named.filter((aspect) => aspect[polarity] >= FEWEST_MAIN);
  return { few: !main.length, aspects: (main.length ? main : named).slice(0, 3) };
}

/** Verdicts such as "Terrible!" name no aspect, but must not pass for an absence of complaints. */
function verdict({ aspects, total }, disliked, links) {
  const [negative, positive] = ["negative", "positive"].map((polarity) => sumOf(aspects, (each) => each[polarity]));
  const overall = total.aspects[OVERALL]?.negative ?? 0;
  const named = disliked.aspects.length > 0;
  if (disliked.few && overall && negative > positive && 2 * negative > total.reviews) {
    return ["The reviews are mostly negative", named && [", with complaints about ", links]];
  }
  if (named) return [`The ${disliked.few ? "few" : "main"} complaints are about `, links];
  if (overall) return `Negative overall in ${plural(overall, "review")}, with no aspect named`;
  return "No complaints about any aspect";
}

function itemCount({ items, profile }) {
  return items.length > 0 && `${profile.items_left_out ? "at least " : ""}${plural(items.length, "item")}`;
}

const unreadWords = ({ unread }) =>
  unread > 0 && `${plural(unread, "review")} left out, in a language that was not switched on`;

function nothingYet({ source, state, allMonths }) {
  if (allMonths.length) {
    const clear = h("button", { onclick: () => choose({ item: null, from: null, to: null }) }, "Show everything");
    return h(
      "section.empty",
      h("h1", "No reviews match"),
      h("p", `${state.item ?? "All items"}, ${periodName(state)}.`),
      clear,
    );
  }
  if (!source.live) return h("section.empty", h("h1", "No reviews"), h("p", unreadWords(source)));
  return h(
    "section.empty",
    h("h1", "Waiting for the first review"),
    h("p", "Send some to the reviews topic, and this page fills in as they arrive."),
    h("code", "aspectstream produce reviews.csv"),
  );
}

export function headlinePanel(view) {
  const { total, state, aspect } = view;
  if (!total.reviews) return nothingYet(view);
  const links = ({ aspects }, polarity) =>
    listed(aspects.map(({ id, name }) => h(`button.link.${polarity}`, { onclick: () => selectAspect(id) }, name)));
  const [disliked, liked] = [leaders(view, "negative"), leaders(view, "positive")];
  const worst = aspect && !state.item ? rankItems(view.items, "negative").ranked.slice(0, 3) : [];
  const facts = [
    state.item ?? itemCount(view),
    plural(total.reviews, "review"),
    total.rated > 0 && `${(total.stars / total.rated).toFixed(2)}★ on average`,
    view.allMonths.some((row) => row.month) && periodName(view.period),
    unreadWords(view.source),
  ];
  return h(
    "section.headline",
    h("p.facts", facts.filter(Boolean).join(" · ")),
    h("h1", verdict(view, disliked, links(disliked, "negative"))),
    h(
      "p",
      worst.length > 0 && [
        aspect.id === OVERALL ? "Worst overall: " : `Worst for ${aspect.name}: `,
        listed(worst.map(({ item }) => h("button.link", { onclick: () => choose({ item, aspect: aspect.id }) }, item))),
        ". ",
      ],
      liked.aspects.length > 0 && [`The ${liked.few ? "little" : "main"} praise is for `, links(liked, "positive"), "."],
    ),
    view.profile.recounting &&
      h("p.note.recounting", "After a merge, a review that mentioned both aspects counts twice until it is re-scored."),
  );
}
