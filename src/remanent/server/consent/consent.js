// The owner signs in, and picks the space and the rights that an MCP client gets.

const element = (id) => document.getElementById(id);
const [signIn, choice] = [element("sign-in"), element("choice")];
let token = "";

async function send(fields) {
  element("problem").textContent = "";
  const response = await fetch("/consent", {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify({ request: location.hash.slice(1), ...fields }),
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

const report = (error) => (element("problem").textContent = error.message);

async function show() {
  const asked = await send({});
  element("name").textContent = asked.name ?? "nothing";
  element("sends-to").textContent = asked.sends_to;
  element("spaces").replaceChildren(...asked.spaces.map((name) => new Option(name)));
  choice.space.value = asked.spaces.length === 1 ? asked.spaces[0] : asked.space;
  [signIn.hidden, choice.hidden] = [true, false];
}

async function answer(allow) {
  const chosen = new FormData(choice);
  const fields = { space: chosen.get("space"), access: chosen.getAll("access"), days: Number(chosen.get("days")) };
  location.replace((await send({ allow, ...fields })).redirect);
}

signIn.hidden = false;
signIn.onsubmit = (event) => {
  event.preventDefault();
  token = signIn.token.value.match(/rmnt_\w+/)?.[0] ?? ""; // the whole link will do too
  show().catch(report);
};
choice.onsubmit = (event) => event.preventDefault(); // Enter in a field allows nothing
element("allow").onclick = () => answer(true).catch(report);
element("deny").onclick = () => answer(false).catch(report);
