module shapes;
__include shapes_square;
__exported import units;

public interface IShape { float area(); }
internal float twice(float x) { return 2 * x; }
public float perimeter(Square square) { return twice(twice(square.side)); }
public static float calls = 10;
public namespace geometry { public static const int kCorners = 4; }
