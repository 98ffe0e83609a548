// The answer in two sentences, for a reader who goes no further.

import { byId, h } from "./dom.js";
import { listed, plural } from "./format.js";
import { isMultilingual, languagesOf } from "./languages.js";
import { leftOutNote } from "./left-out.js";
import { loosely } from "./search.js";
import { NO_FILTER, OTHER, OVERALL, choose, isNamed, openDialog } from "./state.js";
import { rankItems, weightOf } from "./statistics.js";
import { risingThemes, themeLink, trendWords } from "./theme-marks.js";

const MAIN = { mentions: 10, ofReviews: 0.01, ofLeader: 0.1 };
const FEWEST_OF_A_THEME = 3;
const ANGRY_STARS = 2;
export const NAMED_IN_HEADLINE = 3;

export function selectAspect(aspect) {
  choose({ aspect });
  const { top } = byId("detail").getBoundingClientRect();
  if (top > innerHeight / 2 || top < -innerHeight / 3) byId("detail").scrollIntoView({ behavior: "smooth" });
}

/** The first rows of the table, as far as they deserve to be called main. Failing that, the first rows anyway. */
function leaders({ aspects, total }, polarity) {
  const weight = (aspect) => weightOf(aspect, polarity);
  const named = aspects.filter((aspect) => isNamed(aspect.id) && aspect[polarity]);
  named.sort((a, b) => weight(b) - weight(a));
  const fewest = Math.max(MAIN.mentions, MAIN.ofReviews * total.reviews);
  const main = named.filter(
    (aspect) => aspect[polarity] >= fewest && weight(aspect) >= MAIN.ofLeader * weight(named[0]),
  );
  return { few: !main.length, aspects: (main.length ? main : named).slice(0, NAMED_IN_HEADLINE) };
}

/** Anger that names no aspect, or that only the stars show, must not pass for an absence of complaints. */
function verdict({ aspects, total }, disliked, links) {
  const named = disliked.aspects.length > 0;
  if (!disliked.few) return ["The main complaints are about ", links];
  const lowStars = 2 * total.rated > total.reviews && total.stars <= ANGRY_STARS * total.rated;
  if (2 * total.unhappy > total.reviews || lowStars) {
    const verdict = total.reviews === 1 ? "The review is negative" : "The reviews are mostly negative";
    return [verdict, named && [", with complaints about ", links]];
  }
  if (named) return ["The few complaints are about ", links];
  const [overall, other] = [OVERALL, OTHER].map((id) => total.aspects[id]?.negative);
  if (other) return `Complaints that fit no aspect, in ${plural(other, "review")}`;
  if (overall) return `Negative overall in ${plural(overall, "review")}, with no aspect named`;
  return aspects.length ? "No complaints were found" : "No opinions were found";
}

function nothingYet(view) {
  const { source, scope, items } = view;
  const empty = (title, ...rest) => h("section.empty", h("h1", title), leftOutNote(view), rest);
  if (view.allMonths.length) {
    const alike = scope.item ? items.filter(({ item }) => loosely(item).includes(loosely(scope.item))) : [];
    const links = alike
      .slice(0, NAMED_IN_HEADLINE)
      .map(({ item }) => h("button.link", { onclick: () => choose({ item }) }, item));
    return empty(
      "No reviews match",
      h("p", view.filterWords(scope).join(" · ")),
      links.length > 0 && h("p", "Items with a name like that: ", listed(links)),
      h("button", { onclick: () => choose(NO_FILTER) }, "Show everything"),
    );
  }
  if (!source.live) return empty("No reviews");
  return empty(
    "Waiting for the first review",
    h("p", "Send some to the reviews topic, and this page fills in as they arrive."),
    h("code", "aspectstream produce reviews.csv"),
  );
}

const aspectLinks = ({ aspects }, polarity) =>
  listed(aspects.map(({ id, name }) => h(`button.link.${polarity}`, { onclick: () => selectAspect(id) }, name)));

function topThemes(view, polarity) {
  const themes = view.themes.themes.filter((theme) => theme.polarity === polarity);
  const main = themes.filter(({ reviews }) => reviews >= FEWEST_OF_A_THEME).slice(0, NAMED_IN_HEADLINE);
  return main.map((theme) => themeLink(view, theme));
}

function praiseSentence(view) {
  const [themes, liked] = [topThemes(view, "positive"), leaders(view, "positive")];
  if (themes.length) return ["The main praise is ", listed(themes), "."];
  const opening = liked.few ? "There is some praise for " : "The main praise is for ";
  return liked.aspects.length > 0 && [opening, aspectLinks(liked, "positive"), "."];
}

function themeHeadline(view, problems) {
  const [fastest] = risingThemes(view);
  return [
    h("h1", problems.length > 1 ? "The top problems are " : "The top problem is ", listed(problems)),
    fastest && h("p.fastest", "Growing fastest is ", themeLink(view, fastest), `: ${trendWords(fastest.trend)}.`),
    h("p", praiseSentence(view)),
  ];
}

/** Where no problem has a theme, as with a starter. */
function aspectHeadline(view) {
  const { scope, aspect, items } = view;
  const disliked = leaders(view, "negative");
  const isRanked = aspect && aspect.id !== OTHER && !scope.item;
  const worst = isRanked ? rankItems(items, "negative").ranked.slice(0, NAMED_IN_HEADLINE) : [];
  return [
    h("h1", verdict(view, disliked, aspectLinks(disliked, "negative"))),
    h(
      "p",
      worst.length > 0 && [
        aspect.id === OVERALL ? "Worst overall: " : `Worst for ${aspect.name}: `,
        listed(worst.map(({ item }) => h("button.link", { onclick: () => choose({ item, aspect: aspect.id }) }, item))),
        ". ",
      ],
      praiseSentence(view),
    ),
  ];
}

export function headlinePanel(view) {
  const { total, scope, items } = view;
  if (!total.reviews) return nothingYet(view);
  const problems = topThemes(view, "negative");
  const filter = view.filterWords(scope);
  const readThem = () => openDialog("reviews", scope);
  const facts = [
    !scope.item &&
      items.length > 0 &&
      `${view.overview.items_left_out ? "at least " : ""}${plural(items.length, "item")}`,
    !scope.lang && isMultilingual(view.overview) && plural(languagesOf(view.overview).length, "language"),
    ...filter.slice(0, -1),
    h("button.link", { title: "Read them", onclick: readThem }, plural(total.reviews, "review")),
    total.rated > 0 && `${(total.stars / total.rated).toFixed(2)}★ on average`,
    view.allMonths.some((row) => row.month) && filter.at(-1),
  ];
  return h(
    "section.headline",
    h(
      "p.facts",
      facts.filter(Boolean).map((fact, place) => [place > 0 && " · ", fact]),
    ),
    problems.length ? themeHeadline(view, problems) : aspectHeadline(view),
    leftOutNote(view),
  );
}
