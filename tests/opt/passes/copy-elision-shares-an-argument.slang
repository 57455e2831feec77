// An array that is passed by value and only read needs no copy.
RWStructuredBuffer<int> data;

int pick(int table[200], int at) { return table[at]; }

[numthreads(1, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    int table[200];
    table[t] = 1;
    int other[200] = table;
    data[0] = pick(other, data[1]);
}

/* Pass: copy elision
Before {
  %0: &local [i32; 200] = var
  %1: u32 = dispatch_thread_id 0u
  %2: &local i32 = access %0, %1
  store %2, 1
  %3: &local [i32; 200] = var
  copy %3, %0
  %4: structured_buffer<i32, rw, dim1> = load @data
  %5: &storage [i32; 0] = contents %4
  %6: &storage i32 = access %5, 1u
  %7: i32 = load %6
  %8: u32 = convert %7
  %9: &local i32 = access %3, %8
  %10: i32 = load %9
  %11: &storage i32 = access %5, 0u
  store %11, %10
}
After {
  %0: &local [i32; 200] = var
  %1: u32 = dispatch_thread_id 0u
  %2: &local i32 = access %0, %1
  store %2, 1
  %3: structured_buffer<i32, rw, dim1> = load @data
  %4: &storage [i32; 0] = contents %3
  %5: &storage i32 = access %4, 1u
  %6: i32 = load %5
  %7: u32 = convert %6
  %8: &local i32 = access %0, %7
  %9: i32 = load %8
  %10: &storage i32 = access %4, 0u
  store %10, %9
}
*/
