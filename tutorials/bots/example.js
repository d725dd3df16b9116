// A Hold'em bot to start from. It plays as example.py does, and needs only Node.js.
//
//   As a child process:  nndl-cards holdem match "cmd:node example.js" call random
//   At a served table:   node example.js HOST PORT TOKEN
//
// The messages are described in docs/protocol.md.

const net = require("net");
const readline = require("readline");

// Bet the pot with a pair of our own, call when that is cheap, and otherwise give up.
function play(view) {
  const ranks = [...view.hand, ...view.board].map((card) => card[0]);
  const paired = view.hand.some((card) => ranks.filter((rank) => rank === card[0]).length > 1);
  if (paired && view.to_call === 0 && view.legal.includes("bet")) {
    return { action: "bet", to: Math.min(Math.max(view.pot, view.min_bet), view.max_bet) };
  }
  if (paired || view.to_call <= view.big_blind) {
    return { action: view.to_call > 0 ? "call" : "check" };
  }
  return { action: "fold" };
}

// The rest is the protocol: read a line, and write a line.
const [host, port, token] = process.argv.slice(2);
const socket = host && net.connect({ host, port, noDelay: true });
const send = (message) => (socket || process.stdout).write(JSON.stringify(message) + "\n");

if (socket) send({ type: "join", protocol: 1, token, name: "example.js" });

readline.createInterface({ input: socket || process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "start") send({ reply: message.id, protocol: 1 });
  if (message.type === "play") send({ reply: message.id, ...play(message) });
  if (message.type === "end") console.error(message.error || message.text);
});
