// Counts the primes below so many million, with a byte of memory for each number.
import { mkdirSync, writeFileSync } from "node:fs";

const millions = Number(process.argv[2]);
const isPrime = new Uint8Array(millions * 1e6).fill(1);
let count = 0;
for (let number = 2; number < isPrime.length; number++) {
  if (!isPrime[number]) continue;
  count++;
  for (let multiple = number * number; multiple < isPrime.length; multiple += number) {
    isPrime[multiple] = 0;
  }
}
mkdirSync("out", { recursive: true });
writeFileSync(`out/${millions}.txt`, `${count}\n`);
console.log(`There are ${count} primes below ${millions} million.`);
