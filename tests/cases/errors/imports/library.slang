module library;

internal float hidden() { return 1; }
public struct Sealed { private float secret; internal float inside; public float open; }
public static const int kShared = 1;
