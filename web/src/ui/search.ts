import { useSearchParams } from 'react-router';

/** The query string as a page's state, so that each view has an address. An empty value leaves it. */
export function useSearch(): [URLSearchParams, (changes: Record<string, string>) => void] {
  const [search, setSearch] = useSearchParams();
  const change = (changes: Record<string, string>): void => {
    const merged = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
    setSearch(
      Object.entries(merged).filter(([, value]) => value !== ''),
      { replace: true },
    );
  };
  return [search, change];
}
