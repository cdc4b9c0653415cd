// flags: --enable=warning,style
#include <stdlib.h>
#include <string.h>

typedef struct item {
	struct item *next;
	char name[16];
	int uses;
} item;

item *push(item *head, const char *name)
{
	item *added = malloc(sizeof *added);

	if (strlen(name) >= sizeof added->name)
		return head;
	strcpy(added->name, name);
	added->next = head;
	added->uses = 0;
	return added;
}

int drop_all(item *head)
{
	int total;

	while (head) {
		free(head);
		total += head->uses;
		head = head->next;
	}
	return total;
}
