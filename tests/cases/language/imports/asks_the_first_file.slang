import "../import-of-the-first-file.slang";

float scaled(float x) { return kFactor * x; }
