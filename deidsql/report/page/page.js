// The tables' cards: filtering them, and opening them for a link or for print.
{
  const cards = [...document.querySelectorAll(".card")];
  const filter = document.getElementById("filter");
  filter?.addEventListener("input", () => {
    const sought = filter.value.trim().toLowerCase();
    for (const card of cards) card.hidden = !card.querySelector("summary").textContent.toLowerCase().includes(sought);
  });

  const reveal = (hash) => {
    const card = cards.find((one) => `#${one.id}` === hash);
    if (card) Object.assign(card, { hidden: false, open: true });
  };
  document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash));
  reveal(location.hash);

  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open])")];
    for (const details of folded) details.open = true;
  });
  addEventListener("afterprint", () => {
    for (const details of folded) details.open = false;
  });
}
