// Both arrays are read after one has changed, so the copy becomes a loop.
RWStructuredBuffer<int> data;

[numthreads(1, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    int table[200];
    table[t] = 1;
    int saved[200] = table;
    table[t + 1] = 2;
    data[0] = saved[t + 2] + table[t + 3];
}

/* Pass: copy elision
Before {
  %0: &local [i32; 200] = var
  %1: u32 = dispatch_thread_id 0u
  %2: &local i32 = access %0, %1
  store %2, 1
  %3: &local [i32; 200] = var
  copy %3, %0
  %4: u32 = add %1, 1u
  %5: &local i32 = access %0, %4
  store %5, 2
  %6: u32 = add %1, 2u
  %7: &local i32 = access %3, %6
  %8: i32 = load %7
  %9: u32 = add %1, 3u
  %10: &local i32 = access %0, %9
  %11: i32 = load %10
  %12: structured_buffer<i32, rw, dim1> = load @data
  %13: &storage [i32; 0] = contents %12
  %14: &storage i32 = access %13, 0u
  %15: i32 = add %8, %11
  store %14, %15
}
After {
  %0: &local [i32; 200] = var
  %1: u32 = dispatch_thread_id 0u
  %2: &local i32 = access %0, %1
  store %2, 1
  %3: &local [i32; 200] = var
  %4: u32 = loop 0u (%5: u32) {
    %6: &local i32 = access %0, %5
    %7: i32 = load %6
    %8: &local i32 = access %3, %5
    store %8, %7
    %9: u32 = add %5, 1u
    %10: bool = lt %9, 200u
    yield %10, %9
  }
  %11: u32 = add %1, 1u
  %12: &local i32 = access %0, %11
  store %12, 2
  %13: u32 = add %1, 2u
  %14: &local i32 = access %3, %13
  %15: i32 = load %14
  %16: u32 = add %1, 3u
  %17: &local i32 = access %0, %16
  %18: i32 = load %17
  %19: structured_buffer<i32, rw, dim1> = load @data
  %20: &storage [i32; 0] = contents %19
  %21: &storage i32 = access %20, 0u
  %22: i32 = add %15, %18
  store %21, %22
}
*/
