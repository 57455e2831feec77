static int included = next();
