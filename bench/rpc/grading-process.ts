// One grade in a process of its own, so that its memory is not mixed with the node's.
import { defined } from "../../src/core/errors.ts";
import { gradeOverHttp, type Job } from "./measure.ts";

console.log(JSON.stringify(await gradeOverHttp(JSON.parse(defined(process.argv[2])) as Job)));
