import { WiredObject } from "../wired-object.ts";

export class SeasonObject extends WiredObject {}
